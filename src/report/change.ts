import { diffLines } from 'diff';
import type { Finding } from '../model/finding';
import type { Json } from '../util/json';
import { formatYaml } from '../yaml/format';

/** The change behind a finding as YAML, each line marked `-`, `+` or with a space. */
export function changeLines({ before, after }: NonNullable<Finding['change']>): string[] {
  const yamlOf = (value: Json | undefined): string => (value === undefined ? '' : formatYaml(value));
  return diffLines(yamlOf(before), yamlOf(after)).flatMap(({ value, added, removed }) =>
    value
      .trimEnd()
      .split('\n')
      .map((line) => `${added ? '+' : removed ? '-' : ' '} ${line}`),
  );
}
