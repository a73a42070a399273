import Ajv, { type ErrorObject, type SchemaObject } from 'ajv';
import { CheckError } from '../util/errors';
import type { Json } from '../util/json';
import { type Origin, locate } from '../util/location';
import { lazy } from '../util/memoize';
import { type FieldPath, formatPath } from '../util/path';
import { didYouMean } from '../util/suggest';

const ajv = lazy(() => new Ajv({ verbose: true, allErrors: true, strict: false, validateSchema: false, meta: false }));

/** Holds one of the user's files against its JSON Schema, and reports the first fault at its line. */
export function validated<Shape>(value: Json, origin: Origin, schema: SchemaObject): Shape {
  const validate = ajv().compile<Shape>(schema);
  if (validate(value)) return value;
  const errors = validate.errors ?? [];
  // A misspelt key also shows up as a missing one, and the misspelling is the better clue.
  const error = errors.find(({ keyword }) => keyword === 'additionalProperties') ?? errors[0];
  const { path, problem } = error ? describe(error) : { path: [], problem: 'is not valid' };
  throw new CheckError(`${formatPath(path) || 'the file'} ${problem}`, locate(origin, path));
}

function describe({ keyword, instancePath, params, parentSchema, message }: ErrorObject): {
  path: FieldPath;
  problem: string;
} {
  const path = instancePath
    .split('/')
    .slice(1)
    .map((step) => (/^\d+$/.test(step) ? Number(step) : step.replaceAll('~1', '/').replaceAll('~0', '~')));
  switch (keyword) {
    case 'additionalProperties': {
      const key = String(params.additionalProperty);
      const known = Object.keys((parentSchema?.properties ?? {}) as object);
      return { path: [...path, key], problem: `is not a known key${didYouMean(key, known)}` };
    }
    case 'enum':
      return { path, problem: `must be one of ${(params.allowedValues as unknown[]).join(', ')}` };
    case 'const':
      return { path, problem: `must be ${JSON.stringify(params.allowedValue)}` };
    case 'required':
      return { path, problem: `needs the key ${String(params.missingProperty)}` };
    case 'type':
      return { path, problem: params.type === 'string' ? 'must be text; put it in quotes' : `${message}` };
    default: {
      const [example] = (parentSchema?.examples ?? []) as unknown[];
      return { path, problem: example === undefined ? `${message}` : `must look like ${JSON.stringify(example)}` };
    }
  }
}
