import { type Location, formatLocation } from './location';

/** An expected failure: bad input or an unavailable program. It reaches the user as one line, with exit code 2. */
export class CheckError extends Error {
  constructor(message: string, location?: Location) {
    super(location ? `${formatLocation(location)}: ${message}` : message);
  }

  /** The same kind of failure, in other words. */
  reworded(message: string, location?: Location): CheckError {
    return new (this.constructor as typeof CheckError)(message, location);
  }
}

/** Helm, git, Kustomize or the disk gave out. It says nothing about the input, so it is never taken for an answer. */
export class SystemFailure extends CheckError {}

/** It lies outside what the check is given, or is made by something that is never run. */
export class NotGiven extends CheckError {}

/** A server could not be reached, or turned the request away. What was asked for may well exist. */
export class FetchFailed extends CheckError {}

/** Whether a controller would meet the same failure, as it is due to the input and not to where the check runs. */
export function isFaultOfInput(error: CheckError): boolean {
  return ![SystemFailure, NotGiven, FetchFailed].some((kind) => error instanceof kind);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** What follows a parser's first line is an excerpt of the file, which may hold a secret. */
export function firstLineOf(error: unknown): string {
  return messageOf(error).split('\n')[0] ?? '';
}

/** For `.catch`: an expected failure becomes a value, and a bug stays thrown. */
export function expectedOnly(error: unknown): CheckError {
  if (error instanceof CheckError) return error;
  throw error;
}

/** The same for work that does not wait. */
export function attempt<Result>(work: () => Result): Result | CheckError {
  try {
    return work();
  } catch (error) {
    return expectedOnly(error);
  }
}

/** For a `.catch` that goes on without the result: a fault of the input becomes a value, and all else stays thrown. */
export function badInputOnly(error: unknown): CheckError {
  if (error instanceof SystemFailure) throw error;
  return expectedOnly(error);
}
