// The one way out for results. Every field is cleaned unless it is listed here as a name, so a new one cannot leak.
import { groupBy } from '../util/collections';
import { type Json, type JsonObject, asObject, asString, isObject } from '../util/json';
import { type Location, formatLocation } from '../util/location';
import { scalarsOf } from '../util/path';
import type { KnownSecrets } from './known-secrets';
import { redactorFor } from './redact-text';
import { isSecretName } from './secret-values';
import { REDACTED, hideUrlCredentials, isSecret } from './secrets';

type Clean = (text: string) => string;

/** Fields that identify or classify. Waivers and programs match on them. */
const NAME_FIELDS = new Set([
  ...['rule', 'surface', 'effect', 'severity', 'fingerprint', 'verdict', 'command', 'failOn', 'requiredBump', 'limit'],
  ...['target', 'resource', 'apiVersion', 'kind', 'namespace', 'name', 'path', 'file', 'usedWaivers'],
  ...['engine', 'chart', 'chartFolder', 'releaseName', 'project', 'date', 'expires'],
  ...['action', 'untracked', 'op', 'pointer', 'folded', 'topic'],
  ...['version', 'kubeVersion', 'untilVersion', 'newest', 'highestPassing'],
  ...['mode', 'commit', 'ref'],
]);

/** Fields that hold a part of a manifest or of values: the part at the nearest `path` of the nearest `resource`. */
const CONTENT_FIELDS = new Set(['before', 'after', 'value']);

/** Where in the input a part of the results comes from. */
interface Place {
  /** The kind of the object. */
  readonly kind?: string;
  readonly path: string;
}

/** The end of `auth.password`, of `labels["a/token"]`, or of `env[name=PASSWORD].value`. */
const LAST_KEY = /([\w-]+)$|([\w-]+)"\]$|\[name=([\w.-]+)\]\.value$/;

const NOWHERE: Place = { path: '' };

/** A copy of results or of a report that is safe to show, without the `secrets` that it carried. */
export function redact<Carrier extends { secrets?: readonly KnownSecrets[] }>(
  carrier: Carrier,
): Omit<Carrier, 'secrets'> {
  const { secrets = [], ...rest } = carrier;
  const whole = JSON.parse(JSON.stringify(rest)) as JsonObject;
  const cleanerOf = cleanersFor(whole, secrets);
  const fields = Object.entries(whole).map(([field, value = null]) => {
    if (!Array.isArray(value)) return [field, cleanedField(field, value, NOWHERE, cleanerOf(value))];
    const items = value.map((item) => cleaned(item, NOWHERE, cleanerOf(item)));
    return [field, field === 'targets' ? items.map((item, index) => withVersionsOf(value[index], item)) : items];
  });
  return Object.fromEntries(fields) as Omit<Carrier, 'secrets'>;
}

/** One target's secrets do not garble another's findings. What belongs to no known target is held against them all. */
function cleanersFor(whole: JsonObject, secrets: readonly KnownSecrets[]): (item: Json) => Clean {
  const byTarget = groupBy(secrets, ({ target }) => target);
  const targetOf = (item: Json | undefined): string | undefined => {
    const target = asString(asObject(item).target ?? asObject(item).name);
    return byTarget.has(target) ? target : undefined;
  };
  const cleaners = [...groupBy(Object.values(whole).flat(), targetOf)].map(([target, items]) => {
    const known = target === undefined ? secrets : [target, undefined].flatMap((name) => byTarget.get(name) ?? []);
    const said = scalarsOf(items as Json)
      .map(([, scalar]) => scalar as string)
      .join('\n');
    const names = new Set(items.flatMap((item) => asString(asObject(item).target) ?? []));
    return [target, redactorFor(said, [...known, { inputs: [{ secrets: [], words: [], names }] }])] as const;
  });
  const byName = new Map(cleaners);
  return (item) => byName.get(targetOf(item)) ?? hideUrlCredentials;
}

/** Only on a target are `from` and `to` sure to be versions. */
function withVersionsOf(original: Json | undefined, target: Json): Json {
  const versions = Object.entries(asObject(original)).filter(([field]) => field === 'from' || field === 'to');
  return { ...asObject(target), ...asObject(cleanedContent(Object.fromEntries(versions), false, hideUrlCredentials)) };
}

function cleaned(value: Json, outer: Place, clean: Clean): Json {
  if (Array.isArray(value)) return value.map((item) => cleaned(item, outer, clean));
  if (!isObject(value)) return typeof value === 'string' ? clean(value) : value;
  const place = {
    kind: asString(asObject(value.resource).kind) ?? (namesSecret(value) ? 'Secret' : outer.kind),
    path: asString(value.path) ?? outer.path,
  };
  const fields = Object.entries(value).map(([field, item = null]) =>
    field === 'fix' && typeof item === 'string'
      ? [field, cleanedFix(item, value.location as Location | undefined, clean)]
      : [field, cleanedField(field, item, place, clean)],
  );
  return Object.fromEntries(fields) as JsonObject;
}

function cleanedField(field: string, value: Json, place: Place, clean: Clean): Json {
  if (NAME_FIELDS.has(field) && ![value].flat().some(isObject)) return cleanedContent(value, false, hideUrlCredentials);
  if (!CONTENT_FIELDS.has(field)) return cleaned(value, place, clean);
  // A CRD's schema names secrets, and holds none.
  if (place.kind === 'CustomResourceDefinition') return cleanedScalars(value, clean);
  const isWhole = namesSecret(asObject(value));
  const isData =
    place.kind === 'Secret' && !isWhole && /^(?:data|stringData|$)|last-applied-configuration/.test(place.path);
  const [, key, quotedKey, variable] = LAST_KEY.exec(place.path) ?? [];
  return cleanedContent(value, isData || isSecretName(variable ?? key ?? quotedKey ?? ''), clean);
}

function cleanedScalars(value: Json, clean: Clean): Json {
  return JSON.parse(JSON.stringify(value), (_, item: Json) => (typeof item === 'string' ? clean(item) : item)) as Json;
}

/** Here a value's place decides too, so that even a secret too short to search for is hidden. */
function cleanedContent(value: Json, isHidden: boolean, clean: Clean): Json {
  if (Array.isArray(value)) return value.map((item) => cleanedContent(item, isHidden, clean));
  if (isObject(value)) {
    const entries = Object.entries(value).map(([key, item = null]) => {
      const isData =
        (namesSecret(value) && (key === 'data' || key === 'stringData')) || key.endsWith('/last-applied-configuration');
      const isTelling = isSecretName((key === 'value' && asString(value.name)) || key) && !isObject(item);
      return [key, cleanedContent(item, isHidden || isData || isTelling, clean)] as const;
    });
    return Object.fromEntries(entries);
  }
  if (typeof value !== 'string' && typeof value !== 'number') return value;
  if (isHidden) return REDACTED;
  const text = clean(String(value));
  return text === String(value) ? value : text;
}

/** Lines with a value left out would do harm when pasted, so a fix that holds a secret points to the place instead. */
function cleanedFix(fix: string, location: Location | undefined, clean: Clean): string {
  if (clean(fix) === fix) return fix;
  const [advice = ''] = fix.split('\n');
  const byHand = `The change involves a secret, so make it by hand${location ? ` in ${formatLocation(location)}` : ''}.`;
  return clean(advice) === advice ? `${advice.replace(/:$/, '.')} ${byHand}` : byHand;
}

function namesSecret({ apiVersion, kind }: JsonObject): boolean {
  return typeof kind === 'string' && isSecret({ apiVersion: asString(apiVersion) ?? 'v1', kind });
}
