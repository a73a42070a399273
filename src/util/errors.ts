import { type Location, formatLocation } from './location';

/** An expected failure: bad input or an unavailable program. It reaches the user as one line, with exit code 2. */
export class CheckError extends Error {
  constructor(message: string, location?: Location) {
    super(location ? `${formatLocation(location)}: ${message}` : message);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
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
