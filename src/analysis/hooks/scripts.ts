// What a hook runs, as its containers and the scripts that it mounts show.
import { dataOf } from '../../kubernetes/keyed-data';
import { containersOf } from '../../kubernetes/pods';
import type { Resource } from '../../model/resource';
import type { Upgrade } from '../../model/upgrade';
import { type JsonObject, asArray, objectsIn } from '../../util/json';
import { memoize } from '../../util/memoize';
import { referencesOf } from '../references';
import { shippedObject } from '../sequence';
import { type KubectlCommand, isKubectlVerb, kubectlCommandOf, kubectlCommandsIn } from './kubectl-commands';

export interface HookScript {
  /** Its commands, arguments, variables and scripts. It may hold secrets, so it is for searching only. */
  readonly text: string;
  readonly commands: readonly KubectlCommand[];
}

const scriptsOf = memoize((upgrade: Upgrade) => memoize((hook: Resource) => read(upgrade, hook)));

export function scriptOf(upgrade: Upgrade, hook: Resource): HookScript {
  return scriptsOf(upgrade)(hook);
}

function read(upgrade: Upgrade, hook: Resource): HookScript {
  const containers = containersOf(hook).map(({ value }) => value);
  const variables = new Map(
    containers
      .flatMap(({ env }) => objectsIn(env))
      .flatMap(({ name, value }) => (typeof name === 'string' && typeof value === 'string' ? [[name, value]] : [])),
  );
  const commandLines = containers.map((container) => wordsOf(container).map((word) => expanded(word, variables)));
  const inline = commandLines.flat().filter((word) => /\s/.test(word));
  const scripts = [...inline, ...mountedScripts(upgrade, hook)].map((script) => expanded(script, variables));
  return {
    text: [...commandLines.flat(), ...variables.values(), ...scripts].join('\n'),
    commands: [...commandLines.flatMap(directCommand), ...scripts.flatMap(kubectlCommandsIn)],
  };
}

/** An image whose entry point is kubectl gets only the arguments. */
function wordsOf({ command, args, image }: JsonObject): string[] {
  const words = [...asArray(command), ...asArray(args)].flatMap((word) => (typeof word === 'object' ? [] : `${word}`));
  const isKubectl = /kubectl/.test(JSON.stringify(image ?? '')) || isKubectlVerb(words[0] ?? '');
  return command === undefined && isKubectl && words[0] !== 'kubectl' ? ['kubectl', ...words] : words;
}

function directCommand([program = '', ...words]: readonly string[]): KubectlCommand[] {
  const command = /(?:^|\/)(?:kubectl|oc)$/.test(program) ? kubectlCommandOf(words) : undefined;
  return command && (command.readsFiles || command.targets.length > 0) ? [command] : [];
}

function mountedScripts(upgrade: Upgrade, hook: Resource): string[] {
  return referencesOf(hook)
    .filter(({ path, target }) => path.includes('volumes') && ['ConfigMap', 'Secret'].includes(target.kind))
    .flatMap(({ target }) => shippedObject(upgrade, target) ?? [])
    .flatMap((holder) => [...dataOf(holder)])
    .filter(([key, text]) => /\.(?:(?:ba)?sh|py)$/.test(key) || text.startsWith('#!') || text.includes('kubectl '))
    .map(([, text]) => text);
}

/** With the container's variables filled in, and those that the script sets once to plain text. */
function expanded(text: string, variables: ReadonlyMap<string, string>): string {
  const assignments = [...text.matchAll(/(?:^|[\s;])(\w+)=["']?([^\s"';]*)/g)];
  return text.replace(/\$(?:(\w+)|\{(\w+)\}|\((\w+)\))/g, (written, ...names: (string | undefined)[]) => {
    const name = names[0] ?? names[1] ?? names[2] ?? '';
    const [value, ...others] = assignments.filter((match) => match[1] === name).map((match) => match[2]);
    if (value === undefined) return variables.get(name) ?? written;
    return others.length === 0 && /^[\w./-]+$/.test(value) ? value : written;
  });
}
