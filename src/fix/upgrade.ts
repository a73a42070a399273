// `--fix` for one comparison, whose values the command line gives.
import { type HelmUpgrade, requestForHelmUpgrade } from '../check/helm-upgrade';
import { checkUpgrade } from '../check/upgrade';
import { carryValues } from '../gather/carry';
import type { Results } from '../model/report';
import type { ChartSide, CheckRequest } from '../model/request';
import type { ValuesInput } from '../model/values';
import type { Cluster } from '../sources/cluster/client';
import { resolveValues } from '../sources/helm/user-values';
import { CheckError } from '../util/errors';
import { type ChangedFile, changedFiles } from './changed-files';
import { holdersOf } from './holders';
import { type FixPlan, carriedBy, planFix, sharesIn } from './plan';
import { summaryOf, withSummaries } from './summary';
import { type OpenFile, namedFiles } from './user-files';

/** The findings on the values as they will be. Nothing has been written yet. */
export interface Fixed<Found = Results> {
  readonly results: Found;
  readonly files: readonly ChangedFile[];
}

/** Gives the same values, with the files as they will be. */
type Rewriter = (side: ChartSide) => ChartSide;

export function fixUpgrade(request: CheckRequest): Promise<Fixed> {
  const { new: side } = request;
  if (side.kind !== 'chart') throw new CheckError('--fix rewrites the values of a chart, and the new side is none');
  return fix(request, (rewritten) => ({ ...request, new: rewritten(side) }));
}

export async function fixHelmUpgrade(upgrade: HelmUpgrade, cluster: Cluster): Promise<Fixed> {
  const requestWith = (rewritten: Rewriter): Promise<CheckRequest> =>
    requestForHelmUpgrade({ ...upgrade, chart: rewritten(upgrade.chart) }, cluster);
  return fix(await requestForHelmUpgrade(upgrade, cluster), requestWith, cluster);
}

/** In the check of the result, the old side keeps its values. So do the flags, since nobody has changed those yet. */
async function fix(
  request: CheckRequest,
  requestWith: (rewritten: Rewriter) => CheckRequest | Promise<CheckRequest>,
  cluster?: Cluster,
): Promise<Fixed> {
  const open = namedFiles();
  const plan = await planFor(request, open, cluster);
  const files = changedFiles(sharesIn(plan)) ?? [];
  const next = await requestWith((side) => ({
    ...side,
    values: side.values?.map((input) => withNewContent(input, files, open)),
  }));
  const evidence = { ...next.evidence, carried: carriedBy(plan) };
  const results = await checkUpgrade({ ...next, evidence }, cluster);
  return { results: withSummaries(results, new Map([[request.target, summaryOf(plan, results.secrets)]])), files };
}

export async function planFor(request: CheckRequest, open: OpenFile, cluster?: Cluster): Promise<FixPlan> {
  const inputs = (request.new.kind === 'chart' && request.new.values) || [];
  const [values, carried] = await Promise.all([resolveValues(inputs), carryValues(request, cluster)]);
  return planFix(values, carried.rewrites.length > 0 ? await holdersOf(inputs, open) : [], carried);
}

function withNewContent(input: ValuesInput, files: readonly ChangedFile[], open: OpenFile): ValuesInput {
  if (input.kind !== 'file') return input;
  const changed = files.find(({ file }) => file === open(input.path));
  return changed ? { ...input, content: changed.file.encode(changed.text) } : input;
}
