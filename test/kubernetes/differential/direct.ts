import { apply } from '../../../src/kubernetes/engine/apply';
import { PatchError } from '../../../src/kubernetes/engine/strategic-lists';
import { engineOf } from '../../../src/model/engine';
import { answerOf, verdictOn } from './compare';
import { edited } from './edits';
import { randomOf } from './random';
import { clientOf } from './server';
import { named, subjectsOf } from './subjects';

const EDITS_A_ROUND = 10;

/**
 * Sends edits straight to the server, each as a client-side patch and by server-side apply, and yields how the
 * prediction fared: from the two manifests alone, and from the live object.
 */
export async function* directTrials(cluster, { minor, seed, edits }) {
  const random = randomOf(seed);
  const subjects = subjectsOf(minor);
  for (let round = 0; round * EDITS_A_ROUND < edits; round++) {
    const subject = subjects[round % subjects.length];
    const client = clientOf(cluster, subject);
    const { shape } = subject.endpoint;
    const old = yield* grownObject(client, subject, random, `direct-${seed}-${round}`);
    const edit = () => edited(random.chance(0.3) ? edited(old, shape, random) : old, shape, random);
    // Going back to the starting object removes what was grown on it.
    const nexts = [subject.base, ...Array.from({ length: EDITS_A_ROUND - 1 }, edit)];
    const drift = random.chance(0.25) ? random.pick(nexts) : undefined;
    for (const name of ['helm3', 'helm4']) {
      const rename = (object) => object && named(object, `${name}-${seed}-${round}`);
      const trials = updates(client, subject, engineOf(name), rename(old), nexts.map(rename), rename(drift));
      for await (const { index, ...trial } of trials) yield { edit: `${round}.${index}`, ...trial };
    }
  }
}

/** The starting object with those of a few edits that the server would create. Each attempt is a trial too. */
export async function* grownObject(client, { base, endpoint }, random, name) {
  let object = base;
  for (let step = 0; step < 4; step++) {
    const candidate = edited(object, endpoint.shape, random);
    const manifest = named(candidate, name);
    const engine = engineOf(random.pick(['helm3', 'helm4']));
    const answer = await attempt(() => client.create(manifest, engine.serverSide, true));
    const outcome = apply({ manifest, engine, endpoint });
    yield {
      edit: `${name}.${step}`,
      from: 'creation',
      engine: engine.name,
      manifest,
      refused: !answer.stored,
      ...verdictOn(outcome, answer, endpoint.shape),
    };
    if (answer.stored && outcome.tolerated.length === 0) object = candidate;
  }
  return object;
}

async function* updates(client, { endpoint }, engine, old, nexts, drift) {
  // Duplicate keys pass client-side alone.
  if ((await client.create(old, engine.serverSide, false)).status >= 300) return;
  let live = await client.settle(old);
  const drifted = drift && (await attempt(() => client.patch(old, drift, live, false, 'someone'))).stored;
  live = drifted || live;

  const send = (manifest) =>
    engine.serverSide ? client.apply(manifest, true) : client.patch(old, manifest, live, true);
  const answers = await Promise.all(nexts.map((manifest) => attempt(() => send(manifest))));
  for (const [index, manifest] of nexts.entries()) {
    const answer = answers[index];
    if (answer.unsent) continue;
    const sources = drifted ? { live } : { live, manifests: undefined };
    for (const [from, known] of Object.entries(sources)) {
      const outcome = apply({ manifest, previous: old, live: known, engine, endpoint });
      yield {
        index,
        from,
        engine: engine.name,
        old,
        manifest,
        refused: !answer.stored,
        ...verdictOn(outcome, answer, endpoint.shape),
      };
    }
  }
  await client.remove(old);
}

/** A patch that the model cannot make is not sent. The trials with the real Helm cover those. */
async function attempt(send) {
  try {
    return answerOf(await send());
  } catch (error) {
    if (error instanceof PatchError) return { unsent: true };
    // The server panics on a few malformed requests, and drops the connection.
    if (error.code === 'ECONNRESET') return { error: error.message };
    throw error;
  }
}
