import { compilePattern } from '../../kubernetes/crd/pattern';
import { dataOf } from '../../kubernetes/keyed-data';
import { toResource } from '../../model/resource';
import { isEncrypted } from '../../model/sops';
import type { Written } from '../../model/written';
import { listOf } from '../../model/words';
import { asObject, asString } from '../../util/json';
import { locate } from '../../util/location';
import { type FieldPath, formatPath, scalarsOf } from '../../util/path';
import type { Rule } from '../rule';

/** A file of the repo that has to do with SOPS. */
export interface SopsFile {
  readonly name: string;
  readonly documents: readonly Written[];
  /** Why it is meant to be encrypted: it was, its name says so, or a creation rule takes it in. */
  readonly sign: 'history' | 'name' | 'rule';
  /** Its documents before the change, if it was there. */
  readonly before?: readonly Written[];
  /** Another Secret that the same rule takes in is left in the clear, so that may be on purpose. */
  readonly hasPrecedent?: boolean;
}

const REASONS = {
  history: 'It was SOPS-encrypted',
  name: 'Its name marks it as SOPS-encrypted',
  rule: 'A creation rule of .sops.yaml takes it in',
};

export const sopsInTheClear: Rule<SopsFile> = {
  id: 'sops-in-the-clear',
  surface: 'manifest',
  effect: 'regression',
  title: 'A SOPS file is committed in the clear',
  explanation:
    'A file holds readable values, though it was encrypted, has `.sops.` or `.enc.` in its name, or holds a Secret and matches a creation rule of `.sops.yaml`. So does an encrypted file to which a value was added by hand. Anyone who can read the repo or the pull request has those values now. It is a warning where the same rule takes in other Secrets that are not encrypted.',
  example: 'A Secret is decrypted with `sops -d -i` to edit it, and committed like that.',
  remedy:
    'Change the exposed values, and encrypt the file with `sops -e -i`. A later commit does not take them out of git.',
  *check({ name, documents, sign, before = [], hasPrecedent }) {
    const keyOf = (document: Written, path: FieldPath): string =>
      `${toResource(document.value)?.name} ${formatPath(path)}`;
    const standing = new Set(before.flatMap((old) => clearFieldsOf(old, sign).map((path) => keyOf(old, path))));
    for (const document of documents) {
      const fields = clearFieldsOf(document, sign).filter((path) => !standing.has(keyOf(document, path)));
      if (!fields[0]) continue;
      yield {
        resource: toResource(document.value),
        path: name,
        location: locate(document.origin, fields[0]),
        effect: hasPrecedent ? 'breaking' : undefined,
        message: `${REASONS[sign]}, and anyone can read ${listOf(fields.map(formatPath))} in ${name}.`,
        fix: 'Change those values, since git keeps them, and encrypt the file.',
      };
    }
  },
};

/** The fields that should be encrypted and are not. An empty value or a variable gives nothing away. */
export function clearFieldsOf({ value: document }: Written, sign: SopsFile['sign']): FieldPath[] {
  const { sops, ...content } = document;
  const isClear = (text: string): boolean =>
    text !== '' && !isEncrypted(text) && !/\$\{|\{\{|^op:\/\/|^ref\+/.test(text);
  const fields = scalarsOf(content)
    .filter(([, value]) => typeof value === 'string' && isClear(value))
    .map(([path]) => path);
  const object = toResource(document);
  if (sops) {
    const chosen = asString(asObject(sops).encrypted_regex);
    const pattern = chosen ? compilePattern(chosen) : undefined;
    return fields.filter((path) => path.some((step) => typeof step === 'string' && pattern?.matcher(step).find()));
  }
  if (object?.kind !== 'Secret') {
    // A creation rule often takes in every manifest, and encrypts only the data of Secrets.
    if (sign === 'rule') return [];
    const holdsValues = object?.kind === 'HelmRelease' || object?.kind === 'ConfigMap';
    return fields.filter(([top, next]) => !object || (holdsValues && (top === 'data' || next === 'values')));
  }
  const data = dataOf(object);
  return fields.filter(
    ([top, key]) => (top === 'data' || top === 'stringData') && isClear(data.get(String(key)) ?? ''),
  );
}
