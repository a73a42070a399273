// What an AppProject permits, as Argo CD decides it.
import { compilePattern } from '../../kubernetes/crd/pattern';
import { type Resource, type ResourceRef, groupOf } from '../../model/resource';
import { type Json, objectsIn, stringsIn } from '../../util/json';
import { specOf, textOf } from '../fields';

/** A cluster has both a name and a server, and a project may go by either. */
export interface Destination {
  readonly name?: string;
  readonly server?: string;
  readonly namespace: string;
}

function isDenial(pattern: string): boolean {
  return pattern.startsWith('!');
}

/** With `bySegment`, `*` stops at a slash and `**` does not. */
function matches(pattern: string, text: string, bySegment = false): boolean {
  if (isDenial(pattern)) return !matches(pattern.slice(1), text, bySegment);
  if (pattern === '*' || pattern === text) return true;
  const expression = pattern.replace(/\*+|\[[^\]]+\]|\{[^}]*\}|[^\w]/g, (part) => {
    if (part.startsWith('*')) return bySegment && part === '*' ? '[^/]*' : '.*';
    if (part.length === 1) return part === '?' ? '.' : `\\${part}`;
    if (part.startsWith('[')) return part.replace('[!', '[^');
    return `(?:${part.slice(1, -1).replaceAll('*', '.*').replaceAll(',', '|')})`;
  });
  return compilePattern(`^${expression}$`)?.matcher(text).find() === true;
}

function normalized(url: string): string {
  const text = url
    .trim()
    .toLowerCase()
    .replace(/\.git$/, '');
  return /^[^/]*@[^/]*:/.test(text) ? text.replace(':', '/') : text.replace(/^(!?)ssh:\/\//, '$1');
}

export function permitsSource(project: Resource, url: string): boolean {
  const patterns = stringsIn(specOf(project).sourceRepos).map(normalized);
  const holds = (pattern: string): boolean => matches(pattern, normalized(url), true);
  return patterns.some(holds) && patterns.filter(isDenial).every(holds);
}

/** Where the repo does not show the cluster's name or its server, that is taken to be one which the project permits. */
export function permitsDestination(project: Resource, wanted: Destination): boolean {
  const verdicts = objectsIn(specOf(project).destinations).map((entry) => {
    const [name = '', server = '', namespace = ''] = [entry.name, entry.server, entry.namespace].map(textOf);
    const holds = (pattern: string, text?: string): boolean => (text ? matches(pattern, text) : pattern !== '');
    const [byName, byServer] = [holds(name, wanted.name), holds(server, wanted.server)];
    const byNamespace = matches(namespace, wanted.namespace);
    if ((byName || byServer) && byNamespace) return 'permits';
    const isSurelyServer = byServer && (wanted.server !== undefined || server === '*');
    const denies =
      (!byName && isDenial(name)) ||
      (!byServer && isDenial(server) && byNamespace) ||
      (!byNamespace && isDenial(namespace) && isSurelyServer);
    return denies ? 'denies' : 'passes';
  });
  return verdicts.includes('permits') && !verdicts.includes('denies');
}

/** The list that keeps an object out, if one does. No cluster-scoped kind is permitted unless it is listed. */
export function listThatForbids(project: Resource, object: ResourceRef, isNamespaced: boolean): string | undefined {
  const scope = isNamespaced ? 'namespace' : 'cluster';
  const [allowed, denied] = [`${scope}ResourceWhitelist`, `${scope}ResourceBlacklist`];
  const isIn = (list: Json | undefined): boolean =>
    objectsIn(list).some(
      ({ group, kind, name }) =>
        matches(textOf(kind) ?? '', object.kind) &&
        matches(textOf(group) ?? '', groupOf(object.apiVersion)) &&
        (isNamespaced || matches(textOf(name) ?? '*', object.name)),
    );
  const spec = specOf(project);
  if (isIn(spec[denied])) return denied;
  return isIn(spec[allowed]) || (isNamespaced && !spec[allowed]) ? undefined : allowed;
}

/** Whether an Application outside Argo CD's own namespace, where the project lies, may belong to it. */
export function permitsApplicationIn(project: Resource, namespace: string | undefined): boolean {
  if (!namespace || !project.namespace || namespace === project.namespace) return true;
  // An entry between slashes is a regular expression, which is not evaluated.
  return stringsIn(specOf(project).sourceNamespaces).some((each) => each.startsWith('/') || matches(each, namespace));
}
