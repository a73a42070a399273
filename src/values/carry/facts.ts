// Helm's output as a set of small statements, so that two versions of a chart can be compared by meaning.
import { secretDataOf } from '../../model/secrets';
import { type Json, type JsonObject, asObject, asString, isObject } from '../../util/json';
import { once } from '../../util/memoize';
import { splitDocuments } from '../../yaml/documents';
import { yamlIn } from './edits';

export type Scalar = string | number | boolean;

/** One scalar in one rendered object. */
export interface Fact {
  readonly object: RenderedObject;
  /** The keys that lead to it. A list adds no step, except that an environment variable goes by its name. */
  readonly steps: readonly string[];
  /** The names of the containers, ports and other list items around it. */
  readonly items: readonly string[];
  readonly value: Scalar;
  /** The steps and the value, as one text. */
  readonly key: string;
}

export interface RenderedObject {
  /** Its template, as `TemplateFile.file`. */
  readonly file: string;
  readonly kind: string;
  readonly name: string;
  readonly facts: Fact[];
  readonly byKey: Map<string, Fact[]>;
  readonly itemNames: Set<string>;
}

export type Output = readonly RenderedObject[];

const CHECKSUM = /checksum|hash|sha256/i;
/** A longer text is a dashboard or the like, and is compared by lines. */
const LONGEST_EMBEDDED = 20_000;

/** Reads outputs. A document that it has seen before gives the very same object, which makes comparing cheap. */
export function outputReader(): (output: string) => Output {
  const known = new Map<string, RenderedObject[]>();
  return (output) => splitDocuments(output).flatMap(({ text }) => once(known, text.trim(), () => objectsIn(text)));
}

function objectsIn(text: string): RenderedObject[] {
  const file = /^\s*# Source: [^/\n]*\/(.*)/.exec(text)?.[1]?.trim() ?? '';
  const isCrd = /^kind: ["']?CustomResourceDefinition\b/m.test(text);
  const body: JsonObject = isCrd
    ? { kind: 'CustomResourceDefinition', metadata: { name: /^ +name: (\S+)/m.exec(text)?.[1] } }
    : asObject(yamlIn(text));
  const bodies = asString(body.kind)?.endsWith('List') && Array.isArray(body.items) ? body.items : [body];
  return bodies.flatMap((one) => (isObject(one) && one.kind ? [objectOf(one, file)] : []));
}

function objectOf(body: JsonObject, file: string): RenderedObject {
  const [kind = '', name = ''] = [asString(body.kind), asString(asObject(body.metadata).name)];
  const object: RenderedObject = { file, kind, name, facts: [], byKey: new Map(), itemNames: new Set() };
  const data = kind === 'Secret' ? { stringData: undefined, data: Object.fromEntries(secretDataOf(body)) } : {};
  collect(object, { ...body, ...data }, [], []);
  return object;
}

function collect(object: RenderedObject, node: Json | undefined, steps: string[], items: string[]): void {
  if (node === undefined || node === null) return;
  if (Array.isArray(node)) {
    for (const item of node) {
      const name = asString(asObject(item).name);
      if (name === undefined) collect(object, item, steps, items);
      else if (steps.at(-1) === 'env') collect(object, item, [...steps, name], items);
      else {
        object.itemNames.add(name);
        collect(object, item, steps, [...items, name]);
      }
    }
  } else if (isObject(node)) {
    for (const [key, child] of Object.entries(node))
      if (steps.at(-1) !== 'annotations' || !CHECKSUM.test(key)) collect(object, child, [...steps, key], items);
  } else if (typeof node === 'string' && (node.includes('\n') || (steps[0] === 'data' && /^\{"|^\w+: /.test(node)))) {
    const embedded = node.length < LONGEST_EMBEDDED ? yamlIn(node) : undefined;
    if (typeof embedded === 'object' && embedded !== null) collect(object, inSingular(embedded), steps, items);
    else for (const line of node.split('\n')) if (line.trim()) add(object, line.trim(), steps, items);
  } else {
    add(object, steps.includes('resources') ? String(node) : node, steps, items);
    if (typeof node === 'string' && steps.at(-1) === 'image') collect(object, partsOfImage(node), steps, items);
  }
}

/** A program's `client` that becomes a list of `clients` is still the same place. */
function inSingular(config: Json): Json {
  if (!isObject(config)) return config;
  const entries = Object.entries(config);
  return Object.fromEntries(
    entries.map(([key, child = null]) => [Array.isArray(child) ? key.replace(/s$/, '') : key, inSingular(child)]),
  );
}

/** A new chart brings a new tag, and the user's repository must still be seen to work. */
function partsOfImage(image: string): JsonObject {
  const [, name = '', tag] = /^(.*?)(?::([^/@]*))?(?:@.*)?$/.exec(image) ?? [];
  const [, registry, repository] = /^([^/]+)\/(.*)/.exec(name) ?? [];
  return { name, registry, repository, tag };
}

function add(object: RenderedObject, value: Scalar, steps: string[], items: string[]): void {
  // Programs that build their flags from nested keys take them in any case.
  const text = JSON.stringify(value).replace(/^"--\w+\.[^=]*/, (flag) => flag.toLowerCase());
  const fact = { object, steps, items, value, key: `${steps.join('\0')}\0${text}` };
  object.facts.push(fact);
  once(object.byKey, fact.key, () => []).push(fact);
}

/** Whether the fact shows this value: as a whole, as a word in a longer text, or as one of its lines. */
export function prints(fact: Fact, value: Json): boolean {
  if (typeof value === 'object' || value === '') return false;
  const [shown, text] = [String(fact.value), String(value)];
  if (text.includes('\n')) return text.includes(shown);
  const isWordAt = (at: number): boolean => !/[a-z\d]/i.test(shown.charAt(at - 1) + shown.charAt(at + text.length));
  for (let at = shown.indexOf(text); at >= 0; at = shown.indexOf(text, at + 1)) if (isWordAt(at)) return true;
  return false;
}

/** Every object of a chart has such facts, so they do not tell one object from another. */
export function isBoilerplate({ steps }: Fact): boolean {
  return (
    /^(?:apiVersion|kind)$/.test(steps[0] ?? '') ||
    steps.some((step) => /^(?:labels|matchLabels|selector|namespace)$/.test(step))
  );
}
