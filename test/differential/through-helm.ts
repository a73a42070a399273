import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { apply } from '../../src/kubernetes/engine/apply';
import { engineOf } from '../../src/model/engine';
import { isObject } from '../../src/model/json';
import { withValueAt } from '../../src/model/path';
import { writeFiles } from '../support/files';
import { HELM, execute, succeed } from '../support/programs';
import { verdictOn } from './compare';
import { grownObject } from './direct';
import { edited } from './edits';
import { randomOf } from './random';
import { clientOf } from './server';
import { named, subjectsOf } from './subjects';

const MARK = ['metadata', 'annotations', 'upgraded'];

/** What only one object in a cluster can hold, and so cannot be in a release with many of a kind. */
const EXCLUSIVE = /odePort|10\.96\.|globalDefault/;

/**
 * Installs a release of many objects with the real Helm, edits each, and upgrades. Helm goes on after an object fails,
 * so one upgrade judges them all: an object was accepted if it carries the new release's mark.
 */
export async function* helmTrials(cluster, { minor, seed, edits, installer, upgrader }) {
  const release = `${installer}-${upgrader}-${seed}`;
  const engine = engineOf(upgrader, { wasServerSide: installer === 'helm4' });
  const cases = await casesOf(cluster, { minor, seed, edits, release, engine });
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
  const method = engine.serverSide ? ['--server-side=true'] : [];
  const { stderr } = await execute(HELM[upgrader], [...argsFor('upgrade', 'manifest'), ...method], {
    env: cluster.env,
  });
  rmSync(folder, { recursive: true });

  for (const { client, endpoint, old, manifest } of cases) {
    const live = await client.get(old);
    const error = stderr.split(' && ').findLast((part) => part.includes(`${old.metadata.name}"`)) ?? stderr.slice(-300);
    const answer = live.metadata.annotations?.upgraded ? { stored: live } : { error };
    const outcome = apply({ manifest, previous: old, engine, endpoint });
    yield {
      from: `real ${installer} then ${upgrader}`,
      engine: upgrader,
      old,
      manifest,
      refused: !answer.stored,
      ...verdictOn(outcome, answer, endpoint.shape),
    };
    await client.remove(old);
  }
}

async function casesOf(cluster, { minor, seed, edits, release, engine }) {
  const random = randomOf(seed);
  const subjects = subjectsOf(minor);
  const cases = [];
  while (cases.length < edits) {
    const subject = subjects[cases.length % subjects.length];
    const { endpoint } = subject;
    const client = clientOf(cluster, subject);
    const name = `${release}-${cases.length}`;
    const grown = await resultOf(grownObject(client, subject, random, name));
    const [old, next] = [grown, edited(grown, endpoint.shape, random)].map((object) => named(object, name));
    const isInstallable = (await client.create(old, engine.wasServerSide, true)).status < 300;
    if (!isInstallable || EXCLUSIVE.test(JSON.stringify([old, next])) || ![old, next].every(hasReadableMetadata))
      continue;
    cases.push({ client, endpoint, old, manifest: withValueAt(next, MARK, 'yes') });
  }
  return cases;
}

/** Helm gives up on the whole release when it cannot read one object's labels or annotations. */
function hasReadableMetadata({ metadata: { labels = {}, annotations = {} } }) {
  return [labels, annotations].every(
    (map) => isObject(map) && Object.values(map).every((value) => typeof value === 'string'),
  );
}

async function resultOf(generator) {
  for (;;) {
    const { done, value } = await generator.next();
    if (done) return value;
  }
}
