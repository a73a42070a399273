import { dump } from 'js-yaml';
import type { Json } from '../model/json';

/** YAML for people to read and paste. Strings that Helm would read as something else are quoted. */
export function formatYaml(value: Json): string {
  return dump(value, { lineWidth: -1, noRefs: true, skipInvalid: true });
}
