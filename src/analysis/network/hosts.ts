import { dataOf, pathOfKey } from '../../kubernetes/keyed-data';
import { containersOf } from '../../kubernetes/pods';
import { type Resource, isCrd } from '../../model/resource';
import { uniqueBy } from '../../util/collections';
import { asString } from '../../util/json';
import { memoize } from '../../util/memoize';
import { type FieldPath, scalarsOf, valueAt } from '../../util/path';
import { commandLineOf, filesReadBy } from '../container-settings';
import type { Name, Objects } from '../objects';
import type { Reference } from '../references';

/** What stands before a host, the host, and its port. */
const ADDRESS = /(:\/\/|@|(?<![\w./-]))([a-z\d][a-z\d.-]*)(?::(\d{1,5})(?![\w.-]))?/g;
const QUALIFIED = /(?:^|\.)([a-z\d-]+)\.([a-z\d-]+)\.svc(?:\.|$)|^([a-z\d-]+)\.([a-z\d-]+)$/;
const HOST_SETTING = /(?:host(?:name)?|server|addr(?:ess)?|endpoint)$/i;

/** A flag for a host, or a command that waits for one. Then the bare host, and perhaps its port. */
const HOST_ARGUMENT =
  /(?<![\w-])(?:(?:-h|--?[\w.-]*(?:host(?:name)?|server|addr(?:ess)?))[= ]|(?:nc|nslookup)(?: -\w+(?: \d+)?)* )["']?([a-z][a-z\d-]*)(?![\w.:/-])["']?(?: (?:-[pP] |--port[= ])?(\d{2,5})\b)?/g;

/**
 * The Services that an object's strings may mean: `db.team.svc`, `db.team`, `http://db`, `db:5432`, `DB_HOST=db`,
 * `--host db`, `nc -z db 5432`.
 */
export const hostReferencesOf = memoize((source: Resource): Reference[] => {
  const references = stringsOf(source).flatMap(([path, text]) =>
    [...text.matchAll(ADDRESS)].flatMap(([, lead = '', host = '', port]): Reference[] => {
      const isAddress = lead !== '' || port !== undefined || (host === text && isHostSetting(source, path));
      const target = serviceAt(host, isAddress ? source.namespace : undefined);
      return target ? [{ path, target, port: port === undefined ? undefined : Number(port) }] : [];
    }),
  );
  return uniqueBy([...references, ...hostArgumentsOf(source)], (reference) => JSON.stringify(reference));
});

/** Also those in the ConfigMaps and Secrets that its containers read, each at the path of its container. */
export function hostsGivenTo(objects: Pick<Objects, 'find'>, workload: Resource): Reference[] {
  const inFiles = containersOf(workload).flatMap((container) =>
    filesReadBy(objects, workload, container)
      .flatMap(hostReferencesOf)
      .map((reference) => ({ ...reference, path: container.path })),
  );
  return uniqueBy([...hostReferencesOf(workload), ...inFiles], ({ target, port }) => JSON.stringify([target, port]));
}

function hostArgumentsOf(source: Resource): Reference[] {
  return containersOf(source).flatMap((container) =>
    [...commandLineOf(container).matchAll(HOST_ARGUMENT)].map(([, name = '', port]) => ({
      path: [...container.path, container.value.args ? 'args' : 'command'],
      target: { kind: 'Service', namespace: source.namespace, name },
      port: port === undefined ? undefined : Number(port),
    })),
  );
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
    return [...dataOf(source)].map(([key, text]) => [pathOfKey(source, key), text]);
  }
  return scalarsOf(source.body).flatMap(([path, value]): [FieldPath, string][] => {
    const isSetting = !path.some((step) => ['metadata', 'status', 'image', 'dnsNames'].includes(String(step)));
    return typeof value === 'string' && isSetting ? [[path, value]] : [];
  });
}
