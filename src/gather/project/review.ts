import type { DeprecationCatalog } from '../../model/catalog';
import type { NotChecked } from '../../model/finding';
import type { Target } from '../../model/report';
import type { ValuesInput } from '../../model/values';
import { numberReleases } from '../../policy/numbering';
import type { ProjectRelease } from '../../policy/release';
import { type Review, reviewOf } from '../../policy/review';
import { SEMANTIC_VERSIONING } from '../../policy/semantic-versioning';
import { surfacesOf } from '../../policy/surfaces';
import { CheckError } from '../../util/errors';
import type { PolicyConfig } from '../../verdict/config';
import { type Reading, readContents } from './contents';
import { readHistory } from './history';
import { identifyProject } from './identify';
import { type Layout, type ProjectTree, pathsOf } from './layout';
import { openRevisions } from './revisions';

export interface PolicyRequest {
  /** Each a git revision or a folder. */
  readonly old: string;
  readonly new: string;
  /** The version that the new side is to be released as. */
  readonly version?: string;
  readonly config: PolicyConfig;
  readonly values?: readonly ValuesInput[];
  readonly knowledge: DeprecationCatalog;
}

export async function gatherReview(
  request: PolicyRequest,
): Promise<{ review: Review; target: Target; notChecked: NotChecked[] }> {
  const { knowledge, values, version } = request;
  const { project: name, ...configured } = request.config;
  const revisions = await openRevisions(request.old, request.new);
  const trees = await Promise.all([revisions.new.open(configured), revisions.old.open(configured)]);
  assertFound(trees, configured);
  const [project] = trees.flatMap(
    (tree) => identifyProject(knowledge, { tree, layout: configured, remotes: revisions.remotes, name }) ?? [],
  );
  const policy = project?.policy ?? SEMANTIC_VERSIONING;
  const { schemas, ...files } = policy.files ?? {};
  const reading: Reading = {
    layout: { ...files, schemas: schemas && [...schemas], ...configured },
    values,
    groups: project?.recognise.groups,
  };

  const [before, after] = await Promise.all([
    revisions.old.open(reading.layout).then((tree) => readContents(tree, reading)),
    revisions.new.open(reading.layout).then((tree) => readContents(tree, reading)),
  ]);
  if (surfacesOf(before).size + surfacesOf(after).size === 0) {
    throw new CheckError(
      'found no chart, CRD, JSON Schema or Go source to compare; the policy key of the config says where they are',
    );
  }
  const numbered = numberReleases(
    { contents: before, ...revisions.old },
    { contents: after, ...revisions.new },
    { version, today: knowledge.today },
  );
  const bare = reviewOf(policy, numbered.old, numbered.new);
  const history = await readHistory(bare, revisions.tags, reading, project?.entries ?? []);
  const assumed = [
    ...(project ? [] : ['plain semantic versioning, since no policy matches the project; --project names one']),
    ...[revisions.old, revisions.new].flatMap((revision) => revision.assumed ?? []),
    ...numbered.assumed,
    ...history.flatMap((release) =>
      release.usesLaterFiles ? [`${release.version} has no tag here, so a later release's files stand in for it`] : [],
    ),
  ];
  return {
    review: { ...bare, history, commits: revisions.commits },
    target: {
      name: project?.name ?? after.charts[0]?.name ?? 'project',
      from: bare.old.version,
      to: bare.new.version,
      assumed: assumed.length > 0 ? assumed : undefined,
    },
    notChecked: [bare.old, bare.new].flatMap(unrenderedCharts),
  };
}

/** A misspelt path would otherwise pass for a project with nothing to break. */
function assertFound(trees: readonly ProjectTree[], layout: Layout): void {
  for (const part of Object.keys(layout) as (keyof Layout)[]) {
    const isSwitchedOff = layout[part]?.length === 0;
    if (!isSwitchedOff && trees.every((tree) => pathsOf(tree, layout, part).length === 0)) {
      throw new CheckError(`policy.${part} in the config matches nothing in either release`);
    }
  }
}

function unrenderedCharts({ charts, version }: ProjectRelease): NotChecked[] {
  return charts.flatMap(({ name, failure }) =>
    failure === undefined ? [] : [{ what: `the RBAC verbs and templated CRDs of ${name} in ${version}`, why: failure }],
  );
}
