// The secrets among a check's inputs. They travel with its results, and redact.ts hides them on the way out.
import { type Json, type JsonObject, asObject, asString } from '../util/json';
import { memoize } from '../util/memoize';
import { type FieldPath, scalarsOf, valueAt } from '../util/path';
import { type Resource, isCrd } from './resource';
import { couldBeSecret, isPlain, isSecretName, mayHoldSecretName } from './secret-values';
import { isSecret, secretDataOf } from './secrets';

export interface SecretSources {
  /** The user's values. */
  readonly values?: readonly JsonObject[];
  /** The charts' values.yaml. A chart in the user's own repo may keep a password there. */
  readonly defaults?: readonly JsonObject[];
  readonly resources?: readonly Resource[];
  /** Values that were read from a Secret. */
  readonly fromSecrets?: readonly string[];
}

export interface KnownSecrets {
  /** The target whose results may hold them. Default: any. */
  readonly target?: string;
  readonly inputs: readonly InputSecrets[];
}

/** What one set of values or one object holds. It is small, so an audit need not keep the objects themselves. */
export interface InputSecrets {
  readonly secrets: string[];
  /** Secret data such as `admin`, which a sentence may use as a word. It is hidden only where it stands as a value. */
  readonly words: string[];
  /** Of objects, keys, variables, flags and images. They stay readable. */
  readonly names: Set<string>;
}

const NAMING_FIELD = /^(?:name|\w+Name|namespace|image|kind|apiVersion|apiGroups?|resources|verbs|resourceNames)$/;
/** `key` names a label or an entry beside one of these. On its own it may be a private key. */
const BESIDE_KEY = ['name', 'operator', 'path', 'effect'];
const ARGUMENTS = /^(?:args|command)$/;
const FLAG = /^--?[a-zA-Z][\w.-]*(?==|$)/;
/** `--token=abc`, or `password: abc` in a configuration file. `$VARIABLE`, `%a.field` and `{{ template }}` are no values. */
const ASSIGNMENT =
  /(?<![\w.-])([\w.-]+)["']?[ \t]*[:=][ \t]*(?![$]|%[a-z]+\.[a-z]|["']?(?:\$[({]|\{\{))(?:"([^"\n]+)"|'([^'\n]+)'|([^\s"']+))/g;
/** The other ways in which a file gives a key its value: an XML element, a line of two words, a block of YAML. */
const OTHER_ASSIGNMENTS = [
  /<([\w.-]+)>([^<\n]+)<\//g,
  /^[ \t]*(\w*passw(?:or)?d|requirepass|masterauth)[ \t]+["']?([^\s"'=:$%{][^\s"';]*)["';]*$/gim,
  /^[ \t]*([\w.-]+): [|>][-+]?\n[ \t]+(\S.*)/gm,
];
/** What signs in by itself: the token of an Authorization header, or the address of a chat's webhook. */
const CREDENTIAL = /(?<=\b(?:Bearer|Basic) )[\w.~+/-]{8,}=*|\bhttps:\/\/(?:hooks\.|[\w.-]+\/api\/webhooks\/)[^\s"']+/g;
/** The kinds that hold values for a chart. */
const DECLARES_VALUES = /^(?:HelmRelease|Application|ApplicationSet)$/;
const SWITCH = /^(?:true|false|null|none)$/i;

export function secretsOf(
  { values = [], defaults = [], resources = [], fromSecrets = [] }: SecretSources,
  target?: string,
): KnownSecrets {
  const read = emptyInput();
  for (const text of fromSecrets) addSecretData(read, '', text);
  return { target, inputs: [read, ...values.map(inValues), ...defaults.map(inDefaults), ...resources.map(inResource)] };
}

const inValues = memoize((values: JsonObject): InputSecrets => {
  const input = emptyInput();
  for (const [path, value] of scalarsOf(values)) {
    for (const step of path) input.names.add(String(step));
    const key = keyOfValue(values, path);
    if (couldBeSecret(key, value)) add(input, key, value);
  }
  return input;
});

/** Defaults are mostly public, so only a telling key counts, and not for a word such as `changeme`. */
const inDefaults = memoize((defaults: JsonObject): InputSecrets => {
  const input = emptyInput();
  for (const [path, value] of scalarsOf(defaults)) {
    const key = keyOfValue(defaults, path);
    if (isSecretName(key) && couldBeSecret(key, value) && !isPlain(asString(value) ?? JSON.stringify(value)))
      add(input, key, value);
  }
  return input;
});

/** A large CRD or ConfigMap is not parsed for this. */
function inResource(resource: Resource): InputSecrets {
  const isBulky = isCrd(resource) || resource.kind === 'ConfigMap';
  return inObject((isBulky && resource.head) || resource.body);
}

const inObject = memoize((body: JsonObject): InputSecrets => {
  const input = emptyInput();
  const ref = { apiVersion: asString(body.apiVersion) ?? '', kind: asString(body.kind) ?? '' };
  if (isSecret(ref)) {
    for (const [key, text] of secretDataOf(body)) {
      input.names.add(key);
      addSecretData(input, key, text);
    }
  }
  const { apiVersion, kind, metadata } = body;
  const readable = isSecret(ref) || isCrd(ref) ? { apiVersion, kind, metadata } : body;
  for (const [path, value] of scalarsOf(readable)) {
    for (const step of path) if (typeof step === 'string') input.names.add(step);
    if (typeof value === 'string') addField(input, readable, path, value);
  }
  return input;
});

function addField(input: InputSecrets, body: JsonObject, path: FieldPath, text: string): void {
  const field = lastKey(path);
  const isKeyName = field === 'key' && BESIDE_KEY.some((other) => valueAt(body, [...path.slice(0, -1), other]));
  if (NAMING_FIELD.test(field) || isKeyName) {
    input.names.add(text);
    return;
  }
  const key = keyOfValue(body, path);
  const isVariable = field === 'value' && path.includes('env');
  const declaresValues = DECLARES_VALUES.test(asString(body.kind) ?? '');
  const isChartValue = declaresValues && path.slice(0, -1).some((step) => step === 'values' || step === 'valuesObject');
  if (isSecretName(key) || ((isVariable || isChartValue) && couldBeSecret(key, text))) add(input, key, text);
  else if (ARGUMENTS.test(field)) input.names.add(FLAG.exec(text)?.[0] ?? '');
  addAssignments(input, text, declaresValues && field === 'values');
}

/** The key that says what a value is: its own, its variable's name, or the flag before it. */
export function keyOfValue(root: JsonObject, path: FieldPath): string {
  const [step, parent] = [path.at(-1), path.slice(0, -1)];
  if (step === 'value') return asString(asObject(valueAt(root, parent)).name) ?? step;
  const before = typeof step === 'number' ? asString(valueAt(root, [...parent, step - 1])) : undefined;
  const isFlagsValue = before && FLAG.exec(before)?.[0] === before && !asString(valueAt(root, path))?.startsWith('--');
  return isFlagsValue ? before : lastKey(path);
}

function addSecretData(input: InputSecrets, key: string, text: string): void {
  add(input, key, text);
  addAssignments(input, text);
}

function addAssignments(input: InputSecrets, text: string, isValuesFile = false): void {
  for (const credential of text.match(CREDENTIAL) ?? []) if (couldBeSecret('', credential)) add(input, '', credential);
  if (!isValuesFile && !mayHoldSecretName(text)) return;
  for (const [, key = '', doubleQuoted, singleQuoted, bare = ''] of text.matchAll(ASSIGNMENT)) {
    const value = doubleQuoted ?? singleQuoted ?? bare;
    if (isSecretName(key) || (isValuesFile && couldBeSecret(key, value))) add(input, '', value);
  }
  for (const [, key = '', value = ''] of OTHER_ASSIGNMENTS.flatMap((pattern) => [...text.matchAll(pattern)]))
    if (isSecretName(key)) add(input, '', value);
}

function add({ secrets, words }: InputSecrets, key: string, value: Json): void {
  const text = typeof value === 'string' ? value : JSON.stringify(value);
  if (!SWITCH.test(text)) (isPlain(text) && !isSecretName(key) ? words : secrets).push(text);
}

function lastKey(path: FieldPath): string {
  return path.findLast((step) => typeof step === 'string') ?? '';
}

function emptyInput(): InputSecrets {
  return { secrets: [], words: [], names: new Set() };
}
