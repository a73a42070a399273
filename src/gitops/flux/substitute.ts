import { locationOf } from '../../declarations/fields';
import { readKustomization } from '../../declarations/flux/kustomization';
import { type Reference, describeReference } from '../../declarations/flux/references';
import { dataOf } from '../../kubernetes/keyed-data';
import type { NotChecked } from '../../model/finding';
import { type Resource, annotationOf, describeResource, labelOf, toResource } from '../../model/resource';
import { ENCRYPTED, isEncrypted } from '../../model/sops';
import { CheckError, expectedOnly } from '../../util/errors';
import { asObject } from '../../util/json';
import { formatYaml } from '../../yaml/format';
import { parseYaml } from '../../yaml/parse';
import { placeholderFor, withUnresolved } from '../unresolved-inputs';
import { envsubst } from './envsubst';
import { type Lookup, NOT_IN_REPO } from './lookup';

const OPT_OUT = 'kustomize.toolkit.fluxcd.io/substitute';

interface Variable {
  /** Absent when it is encrypted. */
  readonly value?: string;
  readonly from?: Reference;
}

export interface PostBuild {
  readonly variables: ReadonlyMap<string, Variable>;
  /** The ConfigMaps and Secrets that were not found, any of which may set any variable. */
  readonly missing: readonly Reference[];
  /** Defaults are filled in even when there are no variables. */
  readonly isAlways: boolean;
}

/** A Kustomization's variables: `substituteFrom` in order, then `substitute`. */
export async function readPostBuild(kustomization: Resource, lookup: Lookup): Promise<PostBuild> {
  const { substitute, substituteFrom, isAlways } = readKustomization(kustomization).postBuild;
  const variables = new Map<string, Variable>();
  const missing: Reference[] = [];
  for (const from of substituteFrom) {
    const object = await lookup(from);
    if (!object) missing.push(from);
    for (const [key, text] of object ? dataOf(object) : []) {
      variables.set(key, { value: isEncrypted(text) ? undefined : text, from });
    }
  }
  for (const [key, value] of substitute) variables.set(key, { value });
  return { variables, missing, isAlways };
}

/** Substitutes as Flux does: in each object's YAML text, and by default not at all when there are no variables. */
export function substitute(resources: readonly Resource[], postBuild: PostBuild): Resource[] {
  if (postBuild.variables.size === 0 && postBuild.missing.length === 0 && !postBuild.isAlways) return [...resources];
  return resources.map((resource) => {
    const optedOut = [labelOf(resource, OPT_OUT), annotationOf(resource, OPT_OUT)].includes('disabled');
    return optedOut || !/\$[${]/.test(JSON.stringify(resource.body)) ? resource : substituteIn(resource, postBuild);
  });
}

function substituteIn(resource: Resource, { variables, missing }: PostBuild): Resource {
  const unknown: NotChecked[] = [];
  const secrets: string[] = [];
  const valueOf = (name: string, hasDefault: boolean): string => {
    const { value, from } = variables.get(name) ?? {};
    if (value !== undefined && from?.kind === 'Secret') secrets.push(value);
    if (value !== undefined) return value.replaceAll('\n', '');
    const sources = from ? [from] : missing;
    if (sources.length === 0) return '';
    unknown.push({
      what: `variable ${name} from ${sources.map(describeReference).join(' or ')}`,
      ...(from ? ENCRYPTED : NOT_IN_REPO),
    });
    return hasDefault && !from ? '' : placeholderFor(name);
  };
  try {
    const body = asObject(parseYaml(envsubst(formatYaml(resource.body), valueOf), 'the result'));
    return withUnresolved(toResource(body, resource.origin) ?? resource, { unknown, onlyVariables: true, secrets });
  } catch (error) {
    const reason = expectedOnly(error).message;
    throw new CheckError(
      `substituting variables in ${describeResource(resource)} fails: ${reason}`,
      locationOf(resource),
    );
  }
}
