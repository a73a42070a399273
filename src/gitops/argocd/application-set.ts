import { FINALIZER } from '../../declarations/argocd/application';
import { locationOf, originAt, specOf } from '../../declarations/fields';
import { engineOf } from '../../model/engine';
import { type NotChecked, gapFrom } from '../../model/finding';
import type { Refusal } from '../../model/refusal';
import { type Resource, refOf, toResource } from '../../model/resource';
import { mergeValues } from '../../model/values';
import { CheckError, badInputOnly } from '../../util/errors';
import { type JsonObject, asObject, asString, isObject, objectsIn, stringsIn } from '../../util/json';
import { originBelow } from '../../util/location';
import { formatPath, valueAt, withValueAt } from '../../util/path';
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
  const applications = new Map<string, Resource>();
  const missing: NotChecked[] = [];
  const refusals: Refusal[] = [];
  for (const [index, generator] of objectsIn(spec.generators).entries()) {
    const refuse = (message: string, fix: string): void =>
      void refusals.push(
        refusalAt(set, index, `${message}, so Argo CD stops updating every Application of the set.`, fix),
      );
    const made = await generate(set, generator, { repo, clusters, isGo: spec.goTemplate === true, refuse }).catch(
      badInputOnly,
    );
    if (made instanceof CheckError) missing.push(gapFrom(made, `the Applications of generator ${index + 1}`));
    for (const application of made instanceof CheckError ? [] : made) {
      if (applications.has(application.name)) refusals.push(repeatedName(set, index, application.name));
      else applications.set(application.name, application);
    }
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
    content: {
      ...builtContent([...applications.values()], [], missing),
      refusals,
      inputs: () => (missing.length > 0 ? spec : null),
    },
  };
}

function refusalAt(set: Resource, generator: number, message: string, fix: string): Refusal {
  const path = ['spec', 'generators', generator];
  return {
    rule: 'application-set-refused',
    resource: refOf(set),
    path: formatPath(path),
    message,
    fix,
    location: () => locationOf(set, path),
  };
}

function repeatedName(set: Resource, generator: number, name: string): Refusal {
  const message = `It generates two Applications with the name ${name}, so Argo CD neither creates nor updates that one.`;
  return {
    ...refusalAt(set, generator, message, "Put a parameter that differs between them into the template's name."),
    path: name,
  };
}

async function generate(set: Resource, generator: JsonObject, context: GeneratorContext): Promise<Resource[]> {
  const { template, templatePatch, syncPolicy, goTemplateOptions } = specOf(set);
  const override = asObject(valueAt(generator, [kindOf(generator), 'template']));
  const parameters = await parametersOf(generator, context);
  const written = {
    template: mergeValues(asObject(template), withoutEmpty(override)),
    patch: asString(templatePatch) ?? '',
  };
  const onMissingKey = (field: string): void =>
    context.refuse(
      `The template reads ${field} under missingkey=error, and a set of parameters lacks it`,
      'Give it to every set, or read it with dig and a default.',
    );
  const options = stringsIn(goTemplateOptions).includes('missingkey=error') ? { onMissingKey } : {};
  const filled = await (context.isGo ? fillGo(written, parameters, options) : fillPlain(written, parameters));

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
