import { join } from 'node:path';
import { checkUpgrade } from '../check';
import { type Doubts, STAND_IN, joinDoubts } from '../gitops/doubts';
import { renderObjects } from '../gitops/render';
import type { Unit } from '../gitops/unit';
import { CheckError } from '../model/errors';
import type { Finding } from '../model/finding';
import { formatPath, scalarsOf } from '../model/path';
import type { Results } from '../model/report';
import type { CheckRequest } from '../model/request';
import { toResource } from '../model/resource';
import { REDACTED, hide, secretsFoundIn } from '../model/secrets';
import { listOf } from '../model/words';
import { redactResults } from '../verdict/redact';
import { waiversOnPin } from '../verdict/waiver-annotations';
import type { AuditOptions } from './job';
import type { Surroundings } from './surroundings';

export interface Comparison extends Pick<CheckRequest, 'target' | 'old' | 'new'> {
  /** The unit as it is to be. */
  readonly unit: Unit;
  /** The unit as it is deployed, where that is another. */
  readonly deployed?: Unit;
}

export interface Comparing extends AuditOptions {
  readonly surroundings: Surroundings;
}

/** Sends one unit through the pipeline, and keeps what the repo does not show from deciding the verdict. */
export async function compare(comparison: Comparison, options: Comparing): Promise<Results> {
  const { unit, deployed = unit, target, old } = comparison;
  const doubts = joinDoubts([deployed.payload.doubts ?? {}, unit.payload.doubts ?? {}]);
  const request: CheckRequest = {
    target,
    old,
    new: comparison.new,
    releaseName: unit.releaseName,
    namespace: unit.namespace,
    engine: {
      ...unit.engine,
      wasServerSide: deployed.engine.helmRelease ? deployed.engine.wasServerSide : deployed.engine.serverSide,
    },
    kubeVersion: options.kubeVersion ?? unit.kubeVersion,
    apiVersions: [...(options.apiVersions ?? []), ...(unit.apiVersions ?? [])],
    objects: [...options.surroundings.around(unit), ...(options.objects ?? [])],
    knowledge: options.knowledge,
  };
  const results = await checkUpgrade(request).catch((error: unknown) => {
    throw explained(error, doubts);
  });
  const doubtful = new Set(await doubtfulFindings(results, request, doubts));
  const isRendered = results.targets[0]?.objects !== undefined;
  const unsure = [...doubtful].map(({ rule, message }) => ({
    what: `a finding of ${rule}`,
    why: `it may come from a value that the repo does not show: ${message}`,
    blocking: !isRendered,
  }));
  const missing = (unit.payload.missing ?? []).map((gap) => ({ ...gap, blocking: true }));
  return withoutSecrets(doubts, {
    targets: results.targets,
    findings: results.findings.filter((finding) => !doubtful.has(finding)).map((finding) => inRepo(finding, unit)),
    notChecked: [
      ...results.notChecked,
      ...[...doubts.unknown, ...unsure, ...missing].map((gap) => ({ ...gap, target })),
    ],
    waivers: [...(results.waivers ?? []), ...(unit.declaration ? waiversOnPin(unit.declaration, target) : [])],
  });
}

/** An error that may quote a Secret's values, or be due to values that are unknown. */
export function explained(error: unknown, doubts: Doubts): unknown {
  if (!(error instanceof CheckError)) return error;
  const unknown = listOf(
    doubts.unknown.map(({ what, why }) => `${what} (${why})`),
    3,
  );
  const message = hide(error.message, secretsFoundIn(error.message, doubts.secrets));
  return new CheckError(unknown ? `${message}. Unknown: ${unknown}` : message);
}

/** A value from a Secret is secret whatever it looks like. */
export function withoutSecrets({ secrets }: Doubts, results: Results): Results {
  const secret = toResource({ apiVersion: 'v1', kind: 'Secret', stringData: Object.fromEntries(secrets.entries()) });
  return secret && secrets.length > 0 ? redactResults(results, { values: [], resources: [secret] }) : results;
}

/** The errors that the real values might not have. */
async function doubtfulFindings(
  { targets, findings }: Results,
  request: CheckRequest,
  { unknown }: Doubts,
): Promise<Finding[]> {
  const rejections = findings.filter(({ effect }) => effect === 'rejected');
  if (unknown.length === 0 || rejections.length === 0) return [];
  if (targets[0]?.objects === undefined) {
    // Variables leave every key known, so if the old chart took their stand-ins, only a complaint about text is in doubt.
    const knowsEveryKey = request.old && unknown.every(({ what }) => what.startsWith('variable '));
    const isAboutText = ({ message }: Finding): boolean =>
      [STAND_IN, REDACTED, 'string', 'pattern'].some((word) => message.includes(word));
    return knowsEveryKey ? rejections.filter(isAboutText) : rejections;
  }
  const places = await standInPlaces(request);
  return rejections.filter(({ resource, path }) => places.has(`${resource?.kind}/${resource?.name} ${path}`));
}

async function standInPlaces({
  new: side,
  releaseName,
  namespace,
  engine,
  kubeVersion,
}: CheckRequest): Promise<Set<string>> {
  const places = (await renderObjects(side, { releaseName, namespace, engine, kubeVersion })).flatMap(
    ({ kind, name, body }) =>
      [...scalarsOf(body)].flatMap(([path, value]) =>
        typeof value === 'string' && value.includes(STAND_IN) ? `${kind}/${name} ${formatPath(path)}` : [],
      ),
  );
  return new Set(places);
}

/** A template of a chart in the repo is named by its path in the repo. */
export function inRepo(finding: Finding, { payload: { chartFolder } }: Unit): Finding {
  const { location } = finding;
  if (!chartFolder || !location || location.line || !/^(?:templates|crds)\//.test(location.file)) return finding;
  return { ...finding, location: { file: join(chartFolder, location.file) } };
}
