import { resolve } from 'node:path';
import { type JsonObject, asObject } from '../../util/json';
import { parseDocuments } from '../../yaml/documents';

/** One helmfile as `helmfile build` prints it: with its bases merged, and its templates evaluated. */
export interface State {
  readonly path: string;
  readonly value: JsonObject;
}

export function statesIn(output: string, helmfile: string): State[] {
  return parseDocuments(output, "helmfile's output").map(({ text, value }) => ({
    path: resolve(helmfile, '..', /^# +Source: (.*)$/m.exec(text)?.[1] ?? helmfile),
    value: asObject(value),
  }));
}
