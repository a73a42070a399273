import { hooksThatRun } from '../../../kubernetes/hooks';
import { dataOf } from '../../../kubernetes/keyed-data';
import { unique } from '../../../model/collections';
import { indexByKey, keyOf } from '../../../model/resource';
import { listOf } from '../../../model/words';
import type { Rule } from '../../rule';
import { leftoverHooks } from './removals';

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
      const old = deployed.get(keyOf(resource));
      if (!paths || !old) continue;
      const [before, after] = [dataOf(old), dataOf(resource)];
      const keys = unique(paths.map((path) => String(path.at(-1)))).filter((key) => before.has(key));
      const isCertificate = (key: string): boolean =>
        /\.(crt|cert)$/.test(key) || /-BEGIN CERTIFICATE-/.test(after.get(key) ?? '');
      const isItsKey = (key: string): boolean =>
        keys.some(isCertificate) && (key.endsWith('.key') || /PRIVATE KEY-/.test(after.get(key) ?? ''));
      const harmful = keys.filter(
        (key) => !isCertificate(key) && !isItsKey(key) && !SALTED_HASH.test(after.get(key) ?? ''),
      );
      if (harmful.length > 0) {
        yield {
          resource,
          message: `Each render makes up a new ${listOf(harmful)}, so whatever holds the present value stops matching.`,
          fix: 'Set the present value in your values, or point the chart at a Secret of your own (often existingSecret).',
        };
      } else if (keys.length > 0) {
        const what = keys.some(isCertificate) ? 'issues a new certificate' : 'salts a hash anew';
        yield { resource, effect: 'note', message: `Each render ${what}, in ${listOf(keys)}.` };
      }
    }
  },
};
