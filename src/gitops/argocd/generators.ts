import { meetsAll, requirementsOf } from '../../kubernetes/label-selector';
import { mergeValues } from '../../model/values';
import { listOf } from '../../model/words';
import { unique } from '../../util/collections';
import { CheckError, NotGiven } from '../../util/errors';
import { type JsonObject, asObject, asString, isObject, objectsIn, own, stringsIn } from '../../util/json';
import { once } from '../../util/memoize';
import { valueAt, withValueAt } from '../../util/path';
import { parseYaml } from '../../yaml/parse';
import type { Repo } from '../repo';
import { type ArgoCluster, IN_CLUSTER } from './clusters';
import { gitParameters, normalized } from './git-generator';
import { fillGo, fillPlain, flattened } from './template';

export interface GeneratorContext {
  readonly repo: Repo;
  /** The clusters that the repo registers. */
  readonly clusters: readonly ArgoCluster[];
  readonly isGo: boolean;
  /** Notes why the controller would fail. Generating goes on, so that the Applications are still checked. */
  readonly refuse: (message: string, fix: string) => void;
}

type Generator = (settings: JsonObject, context: GeneratorContext) => JsonObject[] | Promise<JsonObject[]>;

const MAX_APPLICATIONS = 50_000;

const GENERATORS = new Map<string, Generator>([
  ['list', list],
  ['clusters', clusters],
  [
    'git',
    async (settings, context) =>
      withValues(await gitParameters(settings, context.repo, context.isGo), settings, context),
  ],
  ['matrix', matrix],
  ['merge', merge],
]);

export function kindOf(generator: JsonObject): string {
  return Object.keys(generator).find((key) => key !== 'selector') ?? 'empty';
}

/** The sets of parameters that a generator gives: nested under `goTemplate`, else flat. */
export async function parametersOf(generator: JsonObject, context: GeneratorContext): Promise<JsonObject[]> {
  const kind = kindOf(generator);
  const generate = GENERATORS.get(kind);
  if (!generate) throw new NotGiven(`the ${kind} generator asks a service or a cluster, and only the repo is read`);
  const sets = await generate(asObject(generator[kind]), context);
  const selector = requirementsOf(generator.selector);
  return sets.filter((set) => meetsAll(flattened(set), selector));
}

function shaped(set: JsonObject, { isGo }: GeneratorContext): JsonObject {
  return isGo ? set : flattened(set);
}

function list({ elements, elementsYaml }: JsonObject, context: GeneratorContext): JsonObject[] {
  const fields = objectsIn(elements).flatMap(({ values, ...rest }) =>
    Object.entries({ ...rest, ...(isObject(values) ? values : { values }) }),
  );
  for (const [key, value] of context.isGo ? [] : fields) {
    if (value === undefined || typeof value === 'string') continue;
    context.refuse(
      `A list element's ${key} is no string, which only goTemplate allows`,
      'Quote it, or set goTemplate: true.',
    );
  }
  const written = parseYaml(asString(elementsYaml) ?? '', 'elementsYaml');
  return [...objectsIn(elements), ...objectsIn(written)].map((element) => shaped(element, context));
}

function clusters(settings: JsonObject, context: GeneratorContext): Promise<JsonObject[]> {
  if (context.clusters.length === 0)
    throw new NotGiven('its clusters generator needs cluster Secrets, and the repo defines none');
  const selector = requirementsOf(settings.selector);
  // Argo CD's own cluster has no Secret, and so no labels, unless it is given one.
  const isImplied = selector.length === 0 && !context.clusters.some(({ server }) => server === IN_CLUSTER.server);
  const chosen = [
    ...context.clusters.filter(({ metadata }) => meetsAll(metadata.labels, selector)),
    ...(isImplied ? [IN_CLUSTER] : []),
  ];
  const sets = chosen.map((cluster) => shaped({ ...cluster, nameNormalized: normalized(cluster.name) }, context));
  if (settings.flatList === true) return withValues(sets, settings, context).then((all) => [{ clusters: all }]);
  return withValues(sets, settings, context);
}

async function withValues(
  sets: JsonObject[],
  { values }: JsonObject,
  context: GeneratorContext,
): Promise<JsonObject[]> {
  if (!isObject(values)) return sets;
  const filled = await (context.isGo ? fillGo : fillPlain)(values, sets);
  return sets.map((set, index) => ({ ...set, ...shaped({ values: filled[index] }, context) }));
}

/** The second generator is a template, which each set of the first fills. */
async function matrix({ generators }: JsonObject, context: GeneratorContext): Promise<JsonObject[]> {
  const [first, second, third] = objectsIn(generators);
  if (!first || !second || third) throw new CheckError('a matrix generator takes exactly two generators');
  const outer = await parametersOf(first, context);
  // The second generator's own `values` are filled later, from its own parameters.
  const ownValues = [kindOf(second), 'values'];
  const filled = await (context.isGo ? fillGo : fillPlain)(withValueAt(second, ownValues, undefined), outer);
  const known = new Map<string, Promise<JsonObject[]>>();
  const combined: JsonObject[] = [];
  for (const [index, set] of outer.entries()) {
    const generator = filled[index] ?? second;
    const inner = await once(known, JSON.stringify(generator), () => parametersOf(generator, context));
    for (const key of context.isGo ? [] : Object.keys(set)) {
      if (inner.every((each) => (own(each, key) ?? set[key]) === set[key])) continue;
      context.refuse(
        `Both halves of a matrix give ${key}, with different values`,
        'Rename it in one half; a git generator has pathParamPrefix for that.',
      );
    }
    combined.push(...inner.map((each) => mergeValues(each, set)));
    if (combined.length > MAX_APPLICATIONS)
      throw new CheckError(`it generates more than the limit of ${MAX_APPLICATIONS} Applications`);
  }
  const sets = await withValues(combined, { values: valueAt(second, ownValues) }, context);
  return sets.map((set, index) => mergeValues(combined[index] ?? {}, set));
}

/** Later generators override the sets of the first that have the same merge keys. Only top-level parameters count as keys. */
async function merge({ generators, mergeKeys }: JsonObject, context: GeneratorContext): Promise<JsonObject[]> {
  const keys = stringsIn(mergeKeys);
  const children = await Promise.all(objectsIn(generators).map((generator) => parametersOf(generator, context)));
  const keyOf = (set: JsonObject): string => JSON.stringify(keys.map((key) => own(set, key) ?? null));
  if (children.length < 2 || keys.length === 0) {
    context.refuse('A merge generator needs two generators and a merge key', 'Add what it lacks.');
  } else if (children.some((sets) => unique(sets.map(keyOf)).length < sets.length)) {
    const isNested = context.isGo && keys.some((key) => key.includes('.'));
    context.refuse(
      `A generator of a merge gives two sets with the same ${listOf(keys)}`,
      isNested
        ? 'Merge on a top-level parameter: with goTemplate, a nested one is never found.'
        : 'Remove one of the two, or add a merge key that tells them apart.',
    );
  }
  const [base = [], ...overrides] = children;
  const byKey = overrides.map((sets) => new Map(sets.map((set) => [keyOf(set), set])));
  return base.map((set) => byKey.reduce((merged, sets) => mergeValues(merged, sets.get(keyOf(set)) ?? {}), set));
}
