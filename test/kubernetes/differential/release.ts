import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isObject } from '../../../src/util/json';
import { withValueAt } from '../../../src/util/path';
import { writeFiles } from '../../support/files';
import { HELM, execute, succeed } from '../../support/programs';

const MARK = ['metadata', 'annotations', 'upgraded'];

/**
 * Installs each case's `old` in one release with the real Helm, upgrades to each `manifest`, and gives the cases with
 * the server's `answer`. Helm goes on after an object fails, so one upgrade judges them all: an object was accepted if
 * it carries the new release's mark.
 */
export async function upgradeTogether(cluster, unmarked, { release, installer, upgrader }) {
  const cases = unmarked.map((entry) => ({ ...entry, manifest: withValueAt(entry.manifest, MARK, 'yes') }));
  const folder = mkdtempSync(join(tmpdir(), 'hc-differential-'));
  const argsFor = (action, side) => {
    const templates = cases.map((entry, index) => [`${side}/templates/${index}.yaml`, entry[side]]);
    writeFiles(folder, {
      [`${side}/Chart.yaml`]: { apiVersion: 'v2', name: 'shop', version: '1.0.0' },
      ...Object.fromEntries(templates),
    });
    return [action, release, join(folder, side), '--namespace=team', '--qps=1000', '--burst-limit=1000'];
  };

  await succeed(HELM[installer], argsFor('install', 'old'), { env: cluster.env });
  for (const { client, old } of cases) await client.settle(old);
  // Left to itself, Helm 4 would stay with the patch on a release of Helm 3.
  const method = upgrader === 'helm4' ? ['--server-side=true'] : [];
  const { stderr } = await execute(HELM[upgrader], [...argsFor('upgrade', 'manifest'), ...method], {
    env: cluster.env,
  });
  rmSync(folder, { recursive: true });

  for (const entry of cases) {
    const { client, old } = entry;
    const live = await client.get(old);
    const error = stderr.split(' && ').findLast((part) => part.includes(`${old.metadata.name}"`)) ?? stderr.slice(-300);
    entry.answer = live.metadata.annotations?.upgraded ? { stored: live } : { error };
    await client.remove(old);
  }
  return cases;
}

/** Helm gives up on the whole release when it cannot read one object's labels or annotations. */
export function hasReadableMetadata({ metadata: { labels = {}, annotations = {} } }) {
  return [labels, annotations].every(
    (map) => isObject(map) && Object.values(map).every((value) => typeof value === 'string'),
  );
}
