import { leftoverHooks, predecessorOf } from '../../analysis/removals';
import { hooksThatRun } from '../../kubernetes/hooks';
import { dataOf } from '../../kubernetes/keyed-data';
import { type Resource, indexByKey, keyOf } from '../../model/resource';
import { listOf } from '../../model/words';
import type { Detection, Rule } from '../rule';

type Entry = readonly [key: string, value: string];

/** A salted hash differs each time, though the password behind it stays. */
const SALTED_HASH = /^(?:[^:\n]*:)?\$2[aby]\$/;

export const secretRegenerated: Rule = {
  id: 'secret-regenerated',
  surface: 'manifest',
  effect: 'breaking',
  title: 'A generated Secret value is generated again',
  explanation:
    'The chart makes the value up at each render, so every upgrade replaces it, while a database or a client still ' +
    'holds the first one. Argo CD renders without lookup, so there a chart cannot keep it. A self-signed certificate ' +
    'or a salted hash is only a note.',
  example: 'An unset password defaults to randAlphaNum, and the database volume keeps the first one.',
  remedy: 'Set the present value in your values, or point the chart at a Secret of your own.',
  *check(upgrade) {
    const deployed = indexByKey([...leftoverHooks(upgrade), ...upgrade.old.resources]);
    for (const resource of [...upgrade.new.resources, ...hooksThatRun(upgrade)]) {
      const paths = upgrade.evidence.regenerated?.get(keyOf(resource));
      const old = deployed.get(keyOf(resource)) ?? predecessorOf(upgrade, resource);
      if (!paths || !old) continue;
      const [before, after] = [dataOf(old), dataOf(resource)];
      // A new key replaces nothing, unless an old one goes at the same time.
      const dropsKey = [...before.keys()].some((key) => !after.has(key));
      const replaced = [...after].filter(
        ([key]) => (dropsKey || before.has(key)) && paths.some((path) => path.at(-1) === key),
      );
      if (replaced.length > 0) yield judge(resource, replaced);
    }
  },
};

function judge(resource: Resource, replaced: readonly Entry[]): Detection {
  const hasCertificate = replaced.some(isCertificate);
  const isHarmless = (entry: Entry): boolean =>
    isCertificate(entry) || (hasCertificate && isPrivateKey(entry)) || SALTED_HASH.test(entry[1]);
  const harmful = replaced.filter((entry) => !isHarmless(entry));
  if (harmful.length === 0) {
    const what = hasCertificate ? 'issues a new certificate' : 'salts a hash anew';
    return { resource, effect: 'note', message: `Each render ${what}, in ${keysOf(replaced)}.` };
  }
  return {
    resource,
    parts: harmful.map(([key]) => key),
    message: `Each render makes up a new ${keysOf(harmful)}, so whatever holds the present value stops matching.`,
    fix: 'Set the present value in your values, or point the chart at a Secret of your own (often existingSecret).',
  };
}

function isCertificate([key, value]: Entry): boolean {
  return /\.(crt|cert)$/.test(key) || value.includes('-BEGIN CERTIFICATE-');
}

function isPrivateKey([key, value]: Entry): boolean {
  return key.endsWith('.key') || value.includes('PRIVATE KEY-');
}

function keysOf(entries: readonly Entry[]): string {
  return listOf(entries.map(([key]) => key));
}
