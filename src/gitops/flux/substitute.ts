// A Kustomization's `postBuild` variables.
import { locationOf } from '../../declarations/fields';
import { readKustomization } from '../../declarations/flux/kustomization';
import { type WrittenReference, describeReference } from '../../declarations/flux/references';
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
import { type Lookup, whyAbsent } from './lookup';

const OPT_OUT = 'kustomize.toolkit.fluxcd.io/substitute';

interface Variable {
  /** Absent when it is encrypted. */
  readonly value?: string;
  readonly from?: WrittenReference;
}

export interface PostBuild {
  readonly variables: ReadonlyMap<string, Variable>;
  /** The ConfigMaps and Secrets that were not found, any of which may set any variable. */
  readonly missing: readonly (WrittenReference & { readonly optional: boolean })[];
  readonly whyMissing: Omit<NotChecked, 'what'>;
  /** Defaults are filled in even when there are no variables. */
  readonly isAlways: boolean;
}

export interface Substituted {
  readonly resource: Resource;
  /** The variables that it uses without a default, and that nothing sets. */
  readonly unset: readonly string[];
}

/** A Kustomization's variables: `substituteFrom` in order, then `substitute`. */
export async function readPostBuild(kustomization: Resource, lookup: Lookup): Promise<PostBuild> {
  const { substitute, substituteFrom, isAlways } = readKustomization(kustomization).postBuild;
  const variables = new Map<string, Variable>();
  const missing: PostBuild['missing'][number][] = [];
  for (const from of substituteFrom) {
    const object = await lookup(from);
    if (!object && !(from.optional && lookup.isComplete)) missing.push(from);
    for (const [key, text] of object ? dataOf(object) : []) {
      variables.set(key, { value: isEncrypted(text) ? undefined : text, from });
    }
  }
  for (const [key, value] of substitute) variables.set(key, { value });
  return { variables, missing, whyMissing: whyAbsent(lookup), isAlways };
}

/** Substitutes as Flux does: in each object's YAML text, and by default not at all when there are no variables. */
export function substitute(resources: readonly Resource[], postBuild: PostBuild): Substituted[] {
  const runs = postBuild.variables.size > 0 || postBuild.missing.length > 0 || postBuild.isAlways;
  return resources.map((resource) =>
    runs && !optsOut(resource) && /\$[${]/.test(JSON.stringify(resource.body))
      ? substituteIn(resource, postBuild)
      : { resource, unset: [] },
  );
}

export function optsOut(resource: Resource): boolean {
  return [labelOf(resource, OPT_OUT), annotationOf(resource, OPT_OUT)].includes('disabled');
}

function substituteIn(resource: Resource, { variables, missing, whyMissing }: PostBuild): Substituted {
  const unknown: NotChecked[] = [];
  const secrets: string[] = [];
  const unset = new Set<string>();
  const valueOf = (name: string, hasDefault: boolean): string => {
    const { value, from } = variables.get(name) ?? {};
    if (value !== undefined && from?.kind === 'Secret') secrets.push(value);
    if (value !== undefined) return value.replaceAll('\n', '');
    const sources = from ? [from] : missing;
    if (sources.length === 0 && !hasDefault) unset.add(name);
    if (sources.length === 0) return '';
    unknown.push({
      what: `variable ${name} from ${sources.map(describeReference).join(' or ')}`,
      ...(from ? ENCRYPTED : whyMissing),
    });
    return hasDefault && !from ? '' : placeholderFor(name);
  };
  try {
    const body = asObject(parseYaml(envsubst(formatYaml(resource.body), valueOf), 'the result'));
    const result = toResource(body, resource.origin) ?? resource;
    return { resource: withUnresolved(result, { unknown, onlyVariables: true, secrets }), unset: [...unset] };
  } catch (error) {
    const reason = expectedOnly(error).message;
    throw new CheckError(
      `substituting variables in ${describeResource(resource)} fails: ${reason}`,
      locationOf(resource),
    );
  }
}
