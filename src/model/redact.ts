import { type Json, type JsonObject, isObject } from '../util/json';
import { scalarsOf } from '../util/path';
import type { Finding } from './finding';
import type { Results } from './report';
import type { Resource } from './resource';
import { REDACTED, hide, isSecret, isSecretName, secretsFoundIn, secretsInResource, secretsInValues } from './secrets';

/** Where secrets come from, and the names that must stay readable. */
export interface SecretSources {
  readonly values: readonly JsonObject[];
  readonly resources: readonly Resource[];
}

const NAMING_FIELD = /^(?:name|\w+Name|namespace|key|image|kind|apiVersion|apiGroups?|resources|verbs|resourceNames)$/;

const COMMAND_WORD =
  /(?<=^| )(?:helm|kubectl|show|crds|apply|delete|label|annotate|patch|--[a-z-]+)(?=[ =]|$)|\borphan\b|\bkeep$/g;

/** The net under every rule: whatever a message quotes, no secret leaves, and no name is hidden. */
export function redactResults<Found extends Omit<Results, 'targets'>>(results: Found, sources: SecretSources): Found {
  const said = [results.findings.map(({ message, fix, change }) => ({ message, fix, change })), results.notChecked];
  const clean = redactorFor([...scalarsOf(said as Json)].map(([, text]) => text as string).join('\n'), sources);
  return {
    ...results,
    findings: results.findings.map((finding) => redactFinding(finding, clean)),
    notChecked: results.notChecked.map((entry) => ({ ...entry, what: clean(entry.what), why: clean(entry.why) })),
  };
}

export function redactText(text: string, sources: SecretSources): string {
  return redactorFor(text, sources)(text);
}

function redactorFor(text: string, sources: SecretSources): (text: string) => string {
  const candidates = [...sources.values.flatMap(secretsInValues), ...sources.resources.flatMap(secretsInResource)];
  const found = secretsFoundIn(text, candidates);
  const names = found.length > 0 ? [namesIn(sources), ...commandWordsIn(text)].join('\n') : '';
  const secrets = found.filter((secret) => !names.includes(secret));
  return (part) => hide(part, secrets);
}

/** A Secret may hold a word such as `helm` or `server`, and the commands to paste must still work. */
function commandWordsIn(text: string): string[] {
  const commands = text.match(/^(?:helm|kubectl) .*/gm) ?? [];
  return commands.flatMap((line) => line.match(COMMAND_WORD) ?? []);
}

/** The names of objects, keys, variables, flags and images, as one text to search. */
function namesIn({ values, resources }: SecretSources): string {
  const names = new Set<string | number>();
  for (const [path] of scalarsOf(values as Json)) path.forEach((step) => names.add(step));
  for (const resource of resources) {
    for (const [path, value] of scalarsOf(resource.head ?? resource.body)) {
      path.forEach((step) => names.add(step));
      if (typeof value !== 'string' || (isSecret(resource) && path[0] !== 'metadata')) continue;
      if (NAMING_FIELD.test(String(path.findLast((step) => typeof step === 'string')))) names.add(value);
      else names.add(/^--?[\w.-]+/.exec(value)?.[0] ?? '');
    }
  }
  return [...names].join('\n');
}

function redactFinding(finding: Finding, clean: (text: string) => string): Finding {
  const { message, fix, change, resource, path = '' } = finding;
  const secretData = resource !== undefined && isSecret(resource) && /^(?:data|stringData|$)/.test(path);
  const sensitive = secretData || isSecretName(/[\w-]*(?="?]?$)/.exec(path)?.[0] ?? '');
  const masked = (value: Json | undefined): Json | undefined =>
    value === undefined ? value : mask(value, sensitive, clean);
  return {
    ...finding,
    message: clean(message),
    fix: fix && clean(fix),
    change: change && { before: masked(change.before), after: masked(change.after) },
  };
}

/** Plain manifests have no values to compare with, so here the name beside a value decides too. */
function mask(value: Json, sensitive: boolean, clean: (text: string) => string): Json {
  if (Array.isArray(value)) return value.map((item) => mask(item, sensitive, clean));
  if (isObject(value)) {
    const isVariable = typeof value.name === 'string';
    const entries = Object.entries(value).map(([key, item = null]) => {
      const holdsSecret = (key === 'value' && isVariable) || (isSecretName(key) && !isObject(item));
      return [key, mask(item, sensitive || holdsSecret, clean)] as const;
    });
    return Object.fromEntries(entries);
  }
  if (sensitive && (typeof value === 'string' || typeof value === 'number')) return REDACTED;
  if (typeof value !== 'string') return value;
  const flag = /^--?([\w.-]+)=/.exec(value);
  return flag && isSecretName(flag[1] ?? '') ? flag[0] + REDACTED : clean(value);
}
