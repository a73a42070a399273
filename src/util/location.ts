import type { FieldPath } from './path';

export interface Location {
  file: string;
  line?: number;
}

/** Where a piece of YAML came from. Only the user's own files have lines; a chart's template has just its name. */
export interface Origin {
  file: string;
  /** The line of a field, or of the nearest parent that is written down. */
  lineOf?: (path: FieldPath) => number | undefined;
}

export function locate(origin: Origin | undefined, path: FieldPath = []): Location | undefined {
  if (!origin) return undefined;
  const line = origin.lineOf?.(path);
  return line === undefined ? { file: origin.file } : { file: origin.file, line };
}

/** The origin of the part of a document that lies at `prefix`, such as a HelmRelease's `spec.values`. */
export function originBelow(origin: Origin, prefix: FieldPath): Origin {
  return { file: origin.file, lineOf: (path) => origin.lineOf?.([...prefix, ...path]) };
}

export function formatLocation({ file, line }: Location): string {
  return line === undefined ? file : `${file}:${line}`;
}
