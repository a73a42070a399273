import { apply } from '../../../src/kubernetes/engine/apply';
import { engineOf } from '../../../src/model/engine';
import { verdictOn } from './compare';
import { grownObject } from './direct';
import { edited } from './edits';
import { randomOf } from './random';
import { hasReadableMetadata, upgradeTogether } from './release';
import { clientOf } from './server';
import { named, subjectsOf } from './subjects';

/** What only one object in a cluster can hold, and so cannot be in a release with many of a kind. */
const EXCLUSIVE = /odePort|10\.96\.|globalDefault/;

/** Sends generated edits through the real Helm, and yields how the prediction from the two manifests fared. */
export async function* helmTrials(cluster, { minor, seed, edits, installer, upgrader }) {
  const release = `${installer}-${upgrader}-${seed}`;
  const engine = engineOf(upgrader, { wasServerSide: installer === 'helm4' });
  const cases = await casesOf(cluster, { minor, seed, edits, release, engine });
  const upgraded = await upgradeTogether(cluster, cases, { release, installer, upgrader });
  for (const { endpoint, old, manifest, answer } of upgraded) {
    const outcome = apply({ manifest, previous: old, engine, endpoint });
    yield {
      edit: old.metadata.name,
      from: `real ${installer} then ${upgrader}`,
      engine: upgrader,
      old,
      manifest,
      refused: !answer.stored,
      ...verdictOn(outcome, answer, endpoint.shape),
    };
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
    cases.push({ client, endpoint, old, manifest: next });
  }
  return cases;
}

async function resultOf(generator) {
  for (;;) {
    const { done, value } = await generator.next();
    if (done) return value;
  }
}
