import { closest, distance } from 'fastest-levenshtein';
import type { Problem } from '../../kubernetes/problem';
import { type Shape, shapeBelow } from '../../kubernetes/schema/shape';
import type { Rule } from '../rule';
import { faultsOf } from './invalid';
import type { Prediction } from './predictions';

function fix(place: string, { path }: Problem, { endpoint }: Prediction): string {
  const parent = path.slice(0, -1).reduce<Shape | undefined>(shapeBelow, endpoint.shape);
  const name = String(path.at(-1));
  const likely = parent?.is === 'struct' ? closest(name, [...parent.fields().keys()]) : undefined;
  if (likely && distance(name.toLowerCase(), likely.toLowerCase()) <= 2) return `Write ${likely} instead, in ${place}.`;
  return `Move or remove it, in ${place}.`;
}

export const unknownField: Rule = {
  id: 'unknown-field',
  surface: 'manifest',
  effect: 'rejected',
  title: 'An object has a field that its kind does not',
  explanation:
    'Server-side apply refuses a field that is misspelt, indented wrongly, or unknown to this version of Kubernetes. Helm 3 only warned of it, so charts that worked for years can fail under Helm 4.',
  example: "A pod's securityContext has readOnlyRootFilesystem, which belongs to a container's.",
  remedy: 'Correct, move or remove the field.',
  check: (upgrade) => faultsOf(upgrade, 'refusals', ['unknown'], { fix }),
};

export const unknownFieldDropped: Rule = {
  id: 'unknown-field-dropped',
  surface: 'manifest',
  effect: 'breaking',
  title: 'A new field is unknown, and will be dropped',
  explanation:
    'Under client-side apply the server drops a field that the kind does not have, and accepts the rest. The setting has no effect, and the release will fail once it moves to server-side apply.',
  example: 'A container has imagePullPolicyy.',
  remedy: 'Correct, move or remove the field.',
  check: (upgrade) =>
    faultsOf(upgrade, 'tolerated', ['unknown'], { consequence: 'The server drops it, so it has no effect.', fix }),
};
