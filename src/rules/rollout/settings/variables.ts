import { objectsInSight } from '../../../analysis/in-sight';
import type { Objects } from '../../../analysis/objects';
import { rolloutsOf } from '../../../analysis/sequence/rollouts';
import { valuesKeyBehind } from '../../../analysis/values-keys';
import { dataOf } from '../../../kubernetes/keyed-data';
import { type Part, containerPairs, containersOf, partsAt } from '../../../kubernetes/pods';
import type { Resource } from '../../../model/resource';
import { listOf } from '../../../model/words';
import { groupBy, unique } from '../../../util/collections';
import { asString, stringsIn } from '../../../util/json';
import { type FieldPath, formatPath, valueAt } from '../../../util/path';
import type { Rule } from '../../rule';

/** `$$` is an escape, so it is matched and passed over. */
const REFERENCE = /\$\$|\$\(([A-Za-z_][\w.-]*)\)/g;
/** The kubelet adds these for each Service. */
const SERVICE_LINK = /_SERVICE_(?:HOST|PORT)|_PORT_\d+_|^KUBERNETES_PORT$/;
/** Other words in `$(...)` are commands for a shell. */
const VARIABLE_NAME = /^[A-Z][A-Z\d_]+$/;

/** A `$(NAME)` that the kubelet leaves as it is. */
interface Unexpanded {
  readonly name: string;
  readonly path: FieldPath;
  /** For people: `variable URL`, `args`. */
  readonly place: string;
  readonly isDefinedLater: boolean;
}

interface Environment {
  readonly names: readonly string[];
  /** It takes variables from a Secret or ConfigMap that is not in sight. */
  readonly hasUnseen: boolean;
  readonly unexpanded: readonly Unexpanded[];
}

export const variableNotExpanded: Rule = {
  id: 'variable-not-expanded',
  surface: 'manifest',
  effect: 'regression',
  title: 'A $(VARIABLE) is no longer replaced',
  explanation:
    'The kubelet replaces $(NAME) in a variable only with one that is defined above it, and in a command or ' +
    'subPathExpr with any. Otherwise the text stays as it is. It is a warning where the name was never defined, or ' +
    'may come from a Secret or ConfigMap that is not in sight.',
  example: 'STATE_FILE=/state/$(NODE_NAME).db moves above NODE_NAME.',
  remedy: 'Define the variable before its use, or use the name that the new chart gives it.',
  *check(upgrade) {
    const { before, after } = objectsInSight(upgrade);
    for (const { workload, old } of rolloutsOf(upgrade)) {
      for (const container of containersOf(workload).filter(({ value }) => JSON.stringify(value).includes('$('))) {
        const earlier = old && containerPairs(old, workload).find((pair) => pair.new.value === container.value)?.old;
        const [was, is] = [
          old && earlier && environmentOf(before, old, earlier),
          environmentOf(after, workload, container),
        ];
        const wasDefined = ({ name }: Unexpanded): boolean => was?.names.includes(name) ?? false;
        const faults = is.unexpanded
          .filter((use) => !was?.unexpanded.some(({ name, place }) => name === use.name && place === use.place))
          .filter((use) => use.isDefinedLater || wasDefined(use) || (VARIABLE_NAME.test(use.name) && !is.hasUnseen));
        for (const [first, ...more] of groupBy(faults, ({ path }) => formatPath(path)).values()) {
          const uses = [first, ...more];
          const names = listOf(unique(uses.map(({ name }) => `$(${name})`)));
          const key = valuesKeyBehind(upgrade, workload, first.path);
          yield {
            resource: workload,
            path: first.path,
            effect: !is.hasUnseen && uses.some((use) => use.isDefinedLater || wasDefined(use)) ? undefined : 'breaking',
            message: `The ${first.place} of container ${asString(container.value.name)} uses ${names}, which is ${first.isDefinedLater ? 'defined only further down' : 'not defined'}, so that text stays as it is.`,
            fix: `Define ${first.name} ahead of it in your values, or change ${key ?? 'the value'} to do without.`,
          };
        }
      }
    }
  },
};

function environmentOf(objects: Objects, { namespace }: Resource, container: Part): Environment {
  const sources = partsAt(container, ['envFrom']).map(({ value }) => {
    const [kind, field] = value.secretRef ? ['Secret', 'secretRef'] : ['ConfigMap', 'configMapRef'];
    const source = objects.find({ kind, namespace, name: asString(valueAt(value, [field, 'name'])) ?? '' });
    return source && [...dataOf(source).keys()].map((key) => (asString(value.prefix) ?? '') + key);
  });
  const imported = sources.flatMap((keys) => keys ?? []);
  const variables = partsAt(container, ['env']);
  const declared = variables.map(({ value }) => asString(value.name) ?? '');
  const names = [...imported, ...declared];

  const usesIn = (text: string | undefined, path: FieldPath, place: string, known: readonly string[]): Unexpanded[] =>
    [...(text ?? '').matchAll(REFERENCE)].flatMap(([, name]) =>
      name && !known.includes(name) && !SERVICE_LINK.test(name)
        ? [{ name, path, place, isDefinedLater: declared.includes(name) && place !== `variable ${name}` }]
        : [],
    );
  const unexpanded = [
    ...variables.flatMap(({ value, path }, index) =>
      usesIn(asString(value.value), [...path, 'value'], `variable ${declared[index]}`, [
        ...imported,
        ...declared.slice(0, index),
      ]),
    ),
    ...['command', 'args'].flatMap((field) =>
      stringsIn(container.value[field]).flatMap((word, index) =>
        usesIn(word, [...container.path, field, index], 'command line', names),
      ),
    ),
    ...partsAt(container, ['volumeMounts']).flatMap(({ value, path }) =>
      usesIn(asString(value.subPathExpr), [...path, 'subPathExpr'], 'subPathExpr', names),
    ),
  ];
  return { names, hasUnseen: sources.includes(undefined), unexpanded };
}
