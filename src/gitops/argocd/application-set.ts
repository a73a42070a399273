import { FINALIZER } from '../../declarations/argocd/application';
import { locationOf, originAt, specOf } from '../../declarations/fields';
import { engineOf } from '../../model/engine';
import { type NotChecked, gapFrom } from '../../model/finding';
import { type Resource, toResource } from '../../model/resource';
import { mergeValues } from '../../model/values';
import { CheckError, badInputOnly } from '../../util/errors';
import { type JsonObject, asObject, asString, isObject, objectsIn, stringsIn } from '../../util/json';
import { originBelow } from '../../util/location';
import { valueAt, withValueAt } from '../../util/path';
import { parseYaml } from '../../yaml/parse';
import type { Declared, Deployable } from '../deployable';
import { builtContent } from '../deployable-content';
import type { Repo } from '../repo';
import type { ArgoCluster } from './clusters';
import { type GeneratorContext, kindOf, parametersOf } from './generators';
import { fillGo, fillPlain } from './template';

/** A deployable whose objects are the Applications that the set generates. One generator that fails does not hide the others. */
export async function applicationSetDeployable(
  declared: Declared,
  repo: Repo,
  clusters: readonly ArgoCluster[],
): Promise<Deployable> {
  const { declaration: set } = declared;
  const spec = specOf(set);
  const applications: Resource[] = [];
  const missing: NotChecked[] = [];
  for (const [index, generator] of objectsIn(spec.generators).entries()) {
    const made = await generate(set, generator, { repo, clusters, isGo: spec.goTemplate === true }).catch(badInputOnly);
    if (made instanceof CheckError) missing.push(gapFrom(made, `the Applications of generator ${index + 1}`));
    else applications.push(...made);
  }
  const policy = asString(asObject(spec.syncPolicy).applicationsSync) ?? 'sync';
  return {
    ...declared,
    name: `applicationset/${set.name}`,
    identity: `ApplicationSet/${set.namespace ?? 'argocd'}/${set.name}`,
    location: () => locationOf(set),
    releaseName: set.name,
    namespace: set.namespace ?? 'argocd',
    engine: engineOf('argocd', { prune: policy === 'sync' || policy === 'create-delete' }),
    cascades: true,
    content: { ...builtContent(applications, [], missing), inputs: () => (missing.length > 0 ? spec : null) },
  };
}

async function generate(set: Resource, generator: JsonObject, context: GeneratorContext): Promise<Resource[]> {
  const { template, templatePatch, syncPolicy } = specOf(set);
  const override = asObject(valueAt(generator, [kindOf(generator), 'template']));
  const parameters = await parametersOf(generator, context);
  const written = {
    template: mergeValues(asObject(template), withoutEmpty(override)),
    patch: asString(templatePatch) ?? '',
  };
  const filled = await (context.isGo ? fillGo : fillPlain)(written, parameters);

  return filled.flatMap(({ template: application, patch }) => {
    let body = mergeValues(application, asObject(parseYaml(patch, 'templatePatch')));
    body = withValueAt(
      { ...body, apiVersion: set.apiVersion, kind: 'Application' },
      ['metadata', 'namespace'],
      set.namespace,
    );
    const hasFinalizers = stringsIn(valueAt(body, 'metadata.finalizers')).length > 0;
    if (!hasFinalizers && asObject(syncPolicy).preserveResourcesOnDeletion !== true) {
      body = withValueAt(body, ['metadata', 'finalizers'], [FINALIZER]);
    }
    return toResource(body, originBelow(originAt(set), ['spec', 'template'])) ?? [];
  });
}

/** A generator's template has to spell out required fields, and leaves those empty that it does not mean to set. */
function withoutEmpty(template: JsonObject): JsonObject {
  const entries = Object.entries(template).filter(([, value]) => value !== '' && value !== null);
  return Object.fromEntries(entries.map(([key, value]) => [key, isObject(value) ? withoutEmpty(value) : value]));
}
