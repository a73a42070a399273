// Reads the kubectl commands in a script, as far as they can be read without running it.
import { linesOf, wordsOf } from '../../deprecations/uses/scripts';

export interface KubectlCommand {
  /** Such as `delete`, or `rollout restart`. */
  readonly verb: string;
  /** The objects that it names. `type` is in lower case, without its group. No `name` stands for a selector or `--all`. */
  readonly targets: readonly { readonly type: string; readonly name?: string }[];
  readonly namespace?: string;
  readonly selector?: string;
  /** It takes its objects from a file or from stdin. */
  readonly readsFiles: boolean;
  readonly text: string;
}

const VERBS = new Set(
  'annotate apply create delete describe exec get label patch replace rollout scale set wait'.split(' '),
);
const TAKES_A_VALUE =
  /^(?:-[nolfkpc]|--(?:namespace|output|selector|filename|for|timeout|context|kubeconfig|type|patch|field-selector|replicas|grace-period|from-literal|from-file|cert|key))$/;
const PROGRAM = /(?:\b(?:kubectl|oc)|\$[({]?KUBECTL[)}]?)"?(?=\s)/g;
const ARGUMENTS = /^(?:[^|;&<>)`"']|"[^"]*"|'[^']*')*/;

const SHORT_NAMES = new Map([
  ['cj', 'cronjob'],
  ['cm', 'configmap'],
  ['crd', 'customresourcedefinition'],
  ['crds', 'customresourcedefinition'],
  ['deploy', 'deployment'],
  ['ds', 'daemonset'],
  ['hpa', 'horizontalpodautoscaler'],
  ['ing', 'ingress'],
  ['netpol', 'networkpolicy'],
  ['ns', 'namespace'],
  ['pc', 'priorityclass'],
  ['pdb', 'poddisruptionbudget'],
  ['po', 'pod'],
  ['pv', 'persistentvolume'],
  ['pvc', 'persistentvolumeclaim'],
  ['rs', 'replicaset'],
  ['sa', 'serviceaccount'],
  ['sc', 'storageclass'],
  ['sts', 'statefulset'],
  ['svc', 'service'],
]);

export function isKubectlVerb(word: string): boolean {
  return VERBS.has(word);
}

/** Whether a word holds a variable or a substitution, and so may stand for anything. */
export function isComputed(word: string): boolean {
  return word.includes('$') || word.includes('{}');
}

export function kubectlCommandsIn(script: string): KubectlCommand[] {
  return linesOf(script, () => undefined).flatMap(({ text }) =>
    Array.from(text.matchAll(PROGRAM)).flatMap(({ 0: program, index }) => {
      if (/\b(?:echo|printf)\s[^|;&(]*$/.test(text.slice(0, index))) return [];
      const rest = text.slice(index + program.length).replace(/\$\([^()]*\)/g, '$$_');
      const words = wordsOf(ARGUMENTS.exec(rest)?.[0].replace(/\s\d$/, '') ?? '');
      // `xargs kubectl delete` takes its objects from the command before it.
      return kubectlCommandOf(/\bxargs\b[^|;&]*$/.test(text.slice(0, index)) ? [...words, '$_'] : words) ?? [];
    }),
  );
}

/** From the words after `kubectl`. */
export function kubectlCommandOf(words: readonly string[]): KubectlCommand | undefined {
  const flag = (...names: string[]): string | undefined =>
    words.flatMap((word, index) => {
      const [name = '', ...value] = word.split('=');
      return names.includes(name) ? [value.length > 0 ? value.join('=') : (words[index + 1] ?? '')] : [];
    })[0];
  const [verb = '', ...operands] = words.filter(
    (word, index) => !word.startsWith('-') && !TAKES_A_VALUE.test(words[index - 1] ?? '') && !word.includes('='),
  );
  if (!VERBS.has(verb)) return undefined;
  if (verb !== 'create' && words.some((word) => /^--dry-run(?!=none)/.test(word))) return undefined;
  const action = verb === 'rollout' || verb === 'set' ? `${verb} ${operands.shift()}` : verb;
  // `create secret generic NAME`
  if (verb === 'create' && ['secret', 'service'].includes(operands[0] ?? '')) operands.splice(1, 1);
  const readsFiles = flag('-f', '--filename', '-k') !== undefined;
  return {
    verb: action,
    targets: readsFiles ? [] : targetsIn(operands),
    namespace: flag('-n', '--namespace'),
    selector: flag('-l', '--selector'),
    readsFiles,
    text: words.join(' '),
  };
}

function targetsIn([first, ...names]: readonly string[]): KubectlCommand['targets'] {
  if (first === undefined) return [];
  const typeOf = (word: string): string => {
    const type = word.toLowerCase().replace(/\..*/, '');
    return SHORT_NAMES.get(type) ?? type;
  };
  if (first.includes('/')) {
    return [first, ...names].map((word) => word.split('/')).map(([type = '', name]) => ({ type: typeOf(type), name }));
  }
  const types = first.split(',').map(typeOf);
  return types.flatMap((type) => (names.length > 0 ? names.map((name) => ({ type, name })) : [{ type }]));
}
