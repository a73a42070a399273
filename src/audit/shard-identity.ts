import { createHash } from 'node:crypto';
import { type Deployable, targetName } from '../gitops/deployable';
import type { Shard } from '../model/report';
import { inputsOf } from './inputs';
import type { AuditOptions } from './job';
import { modeOf } from './subject';

/** The shard, with what tells the audit that it is part of from any other. */
export async function identified(
  shard: Shard,
  revisions: readonly (readonly Deployable[])[],
  options: AuditOptions,
): Promise<Shard> {
  const { only, kubeVersion, apiVersions, objects = [] } = options;
  const hash = createHash('sha256').update(
    JSON.stringify([only, kubeVersion, apiVersions, objects.map(({ body }) => body)]),
  );
  for (const deployables of revisions) {
    const digests = await Promise.all(deployables.map(digestOf));
    hash.update(JSON.stringify(digests.sort()));
  }
  return { ...shard, mode: modeOf(options), digest: hash.digest('hex').slice(0, 16) };
}

async function digestOf(deployable: Deployable): Promise<string> {
  return createHash('sha256')
    .update(JSON.stringify([targetName(deployable), await inputsOf(deployable)]))
    .digest('hex');
}
