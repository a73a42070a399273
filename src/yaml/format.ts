import { DEFAULT_SCHEMA, Type, dump } from 'js-yaml';
import type { Json } from '../util/json';
import { resolvePlainScalar } from './scalars';

const schema = DEFAULT_SCHEMA.extend({
  implicit: [new Type('!go', { kind: 'scalar', resolve: (text: string) => resolvePlainScalar(text) !== text })],
});

/** YAML for people to read and paste. Strings that Helm would read as something else are quoted. */
export function formatYaml(value: Json): string {
  return dump(value, { schema, lineWidth: -1, noRefs: true, skipInvalid: true });
}

/** YAML for Helm to read: JSON, with the few characters escaped that YAML refuses and JSON does not. */
export function formatJsonAsYaml(value: Json): string {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(value).replace(/[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g, escaped);
}
