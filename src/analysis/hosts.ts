import { dataOf } from '../kubernetes/keyed-data';
import { type Resource, isCrd } from '../model/resource';
import { uniqueBy } from '../util/collections';
import { asObject, asString, own } from '../util/json';
import { type FieldPath, scalarsOf, valueAt } from '../util/path';
import type { Name } from './objects';
import type { Reference } from './references';

/** What stands before a host, the host, and its port. */
const ADDRESS = /(:\/\/|@|(?<![\w./-]))([a-z\d][a-z\d.-]*)(?::(\d{1,5})(?![\w.-]))?/g;
const QUALIFIED = /(?:^|\.)([a-z\d-]+)\.([a-z\d-]+)\.svc(?:\.|$)|^([a-z\d-]+)\.([a-z\d-]+)$/;
const HOST_SETTING = /(?:host(?:name)?|server|addr(?:ess)?|endpoint)$/i;

/** The Services that an object's strings may mean: `db.team.svc`, `db.team`, `http://db`, `db:5432`, `DB_HOST=db`. */
export function hostReferencesOf(source: Resource): Reference[] {
  const references = stringsOf(source).flatMap(([path, text]) =>
    [...text.matchAll(ADDRESS)].flatMap(([, lead = '', host = '', port]): Reference[] => {
      const isAddress = lead !== '' || port !== undefined || (host === text && isHostSetting(source, path));
      const target = serviceAt(host, isAddress ? source.namespace : undefined);
      return target ? [{ path, target, port: port === undefined ? undefined : Number(port) }] : [];
    }),
  );
  return uniqueBy(references, (reference) => JSON.stringify(reference));
}

/** A single word is a Service only where a namespace to look in is given. */
function serviceAt(host: string, localNamespace: string | undefined): Name | undefined {
  const [name, namespace] = QUALIFIED.exec(host)?.slice(1).filter(Boolean) ?? [host, localNamespace];
  return name && namespace && !name.includes('.') ? { kind: 'Service', namespace, name } : undefined;
}

/** A field such as `host`, or an environment variable such as `DB_HOST`. */
function isHostSetting({ kind, body }: Resource, path: FieldPath): boolean {
  const name = path.at(-1) === 'value' ? asString(valueAt(body, [...path.slice(0, -1), 'name'])) : path.at(-1);
  // An Ingress' host is the name that it answers to.
  return kind !== 'Ingress' && HOST_SETTING.test(String(name));
}

function stringsOf(source: Resource): [FieldPath, string][] {
  if (isCrd(source) || source.body.type === 'helm.sh/release.v1') return [];
  if (source.kind === 'Secret' || source.kind === 'ConfigMap') {
    const fieldOf = (key: string): string => (own(asObject(source.body.stringData), key) ? 'stringData' : 'data');
    return [...dataOf(source)].map(([key, text]) => [[fieldOf(key), key], text]);
  }
  return [...scalarsOf(source.body)].flatMap(([path, value]): [FieldPath, string][] => {
    const isSetting = !path.some((step) => ['metadata', 'status', 'image', 'dnsNames'].includes(String(step)));
    return typeof value === 'string' && isSetting ? [[path, value]] : [];
  });
}
