// What the repo does not show decides no verdict, and what it holds in Secrets reaches no report.
import { renderObjects } from '../gitops/render';
import { type UnresolvedInputs, PLACEHOLDER } from '../gitops/unresolved-inputs';
import type { Finding } from '../model/finding';
import { secretsOf } from '../model/known-secrets';
import { redactText } from '../model/redact-text';
import type { Results } from '../model/report';
import type { CheckRequest, Side } from '../model/request';
import type { Resource } from '../model/resource';
import { REDACTED } from '../model/secrets';
import { listOf } from '../model/words';
import { CheckError, expectedOnly } from '../util/errors';
import { formatPath, scalarsOf } from '../util/path';

/** An error that may quote a Secret's values, or be due to values that are unknown. */
export function explained(error: unknown, unresolved: UnresolvedInputs): unknown {
  if (!(error instanceof CheckError)) return error;
  const unknown = listOf(
    unresolved.unknown.map(({ what, why }) => `${what} (${why})`),
    3,
  );
  const message = redactText(error.message, [secretsOf({ fromSecrets: unresolved.secrets })]);
  return new CheckError(unknown ? `${message}. Unknown: ${unknown}` : message);
}

/** The results, with the errors that the real values might not have moved to what was not checked. */
export async function withoutUncertain(
  results: Results,
  request: CheckRequest,
  unresolved: UnresolvedInputs,
): Promise<Results> {
  const isRendered = results.targets[0]?.objects !== undefined;
  const uncertain = results.findings.filter((finding) => refusesPlaceholder(finding, request));
  const rejections = results.findings.filter(({ effect }) => effect === 'rejected');
  if (unresolved.unknown.length > 0 && rejections.length > 0)
    uncertain.push(
      ...rejections.filter(isRendered ? await isAtPlaceholder(request) : mayBeExplained(request, unresolved)),
    );
  const unsure = uncertain.map(({ rule, message }) => ({
    what: `a finding of ${rule}`,
    why: `it may come from a value that the repo does not show: ${message}`,
    target: request.target,
    limit: isRendered ? ('not-given' as const) : undefined,
  }));
  return {
    ...results,
    findings: results.findings.filter((finding) => !uncertain.includes(finding)),
    notChecked: [...results.notChecked, ...unsure],
  };
}

/** A CRD's new schema refuses the placeholder in one of the user's objects. */
function refusesPlaceholder(finding: Finding, { objects = [] }: CheckRequest): boolean {
  if (finding.rule !== 'crd-object-invalid') return false;
  return placeholdersIn(objects.filter(({ name }) => name === finding.resource?.name)).has(placeOf(finding));
}

/** Variables leave every key known, so if the old chart took their placeholders, only a complaint about text is in doubt. */
function mayBeExplained({ old }: CheckRequest, { unknown }: UnresolvedInputs): (failure: Finding) => boolean {
  const knowsEveryKey = old && unknown.every(({ what }) => what.startsWith('variable '));
  return ({ message }) =>
    !knowsEveryKey || [PLACEHOLDER, REDACTED, 'string', 'pattern'].some((word) => message.includes(word));
}

/** A finding is in doubt at a placeholder, and above one that only one side has, as a selector is above its labels. */
async function isAtPlaceholder(request: CheckRequest): Promise<(finding: Finding) => boolean> {
  const [old, next] = await Promise.all([placeholdersOf(request.old, request), placeholdersOf(request.new, request)]);
  const changed = [...old, ...next].filter(([place]) => old.get(place) !== next.get(place)).map(([place]) => place);
  return (finding) => {
    const place = placeOf(finding);
    return next.has(place) || changed.some((each) => each.startsWith(place) && !/\w/.test(each.charAt(place.length)));
  };
}

async function placeholdersOf(side: Side | undefined, request: CheckRequest): Promise<Map<string, string>> {
  const { releaseName, namespace, engine, kubeVersion, apiVersions } = request;
  const settings = { releaseName, namespace, engine, kubeVersion, apiVersions };
  const objects = side ? await renderObjects(side, settings).catch(expectedOnly) : [];
  return placeholdersIn(objects instanceof CheckError ? [] : objects);
}

/** The text of each field that holds a placeholder, by its place. */
function placeholdersIn(objects: readonly Resource[]): Map<string, string> {
  const fields = objects.flatMap((resource) =>
    [...scalarsOf(resource.body)].flatMap(([path, value]): [string, string][] =>
      typeof value === 'string' && value.includes(PLACEHOLDER)
        ? [[placeOf({ resource, path: formatPath(path) }), value]]
        : [],
    ),
  );
  return new Map(fields);
}

function placeOf({ resource, path }: Pick<Finding, 'resource' | 'path'>): string {
  return `${resource?.kind}/${resource?.name} ${path}`;
}
