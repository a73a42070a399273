import { changesOf } from '../../model/changes';
import type { EngineName } from '../../model/engine';
import type { NotChecked, StandingLimit } from '../../model/finding';
import { type Resource, describeResource, keyOf, sameText } from '../../model/resource';
import type { Upgrade } from '../../model/upgrade';
import { asString } from '../../util/json';
import { type Cluster, pathOf } from './client';

const FIELD_MANAGERS: Record<EngineName, string> = {
  helm3: 'helm',
  helm4: 'helm',
  argocd: 'argocd-controller',
  flux: 'helm-controller',
};

/** Refusals that only the server can foresee. Validation is left to the model, which knows how each engine applies. */
const ADMISSION =
  /admission webhook|denied (?:the )?request|ValidatingAdmissionPolicy|exceeded quota|failed quota|is forbidden: (?!User )/;

interface Problem extends Pick<NotChecked, 'limit'> {
  readonly message: string;
}

/** The object's namespace is not there yet, or the server stops at a fault that other rules judge. Any other status is a failure. */
const LIMIT_BY_STATUS: Partial<Record<number, StandingLimit>> = {
  400: 'undecidable',
  403: 'forbidden',
  404: 'undecidable',
  409: 'undecidable',
  422: 'undecidable',
};

/** Sends each new or changed object as a dry run, which brings in admission policies and quotas. */
export async function askServer(
  cluster: Cluster,
  upgrade: Upgrade,
): Promise<{ refusals: Map<string, string>; notChecked: NotChecked[] }> {
  const { added, kept } = changesOf(upgrade);
  const changed = [...added, ...kept.filter((pair) => !sameText(pair.old, pair.new)).map((pair) => pair.new)];
  const answers = await Promise.all(
    changed.map(async (resource) => ({ resource, problem: await problemWith(cluster, upgrade, resource) })),
  );
  const refusals = new Map<string, string>();
  const notChecked: NotChecked[] = [];
  for (const { resource, problem } of answers) {
    if (problem === undefined) continue;
    const { message, limit } = problem;
    if (ADMISSION.test(message)) refusals.set(keyOf(resource), message);
    else
      notChecked.push({
        what: `admission of ${describeResource(resource)}`,
        why: `its dry run did not get that far: ${message}`,
        limit,
      });
  }
  return { refusals, notChecked };
}

async function problemWith(cluster: Cluster, { engine }: Upgrade, resource: Resource): Promise<Problem | undefined> {
  const api = await cluster.apiFor(resource);
  if (api?.apiVersion !== resource.apiVersion) return { message: 'its API is not served yet', limit: 'undecidable' };
  const path = pathOf(api, resource.namespace, resource.name);
  const headers = { 'content-type': 'application/apply-patch+yaml' };
  const query = { fieldManager: FIELD_MANAGERS[engine.name], force: 'true' };
  const { status, body } = await cluster.dryRun({ method: 'PATCH', path, headers, body: resource.body }, query);
  if (status < 300) return undefined;
  return { message: asString(body.message) ?? `the cluster answered ${status}`, limit: LIMIT_BY_STATUS[status] };
}
