// The config management plugins that a repo defines.
import type { AppIdentity } from '../../declarations/argocd/environment';
import { type PlainPlugin, readPlainPlugin } from '../../declarations/argocd/plain-plugin';
import type { ArgoSource } from '../../declarations/argocd/source';
import { textOf } from '../../declarations/fields';
import { CheckError, attempt } from '../../util/errors';
import { type Json, type JsonObject, asObject, isObject, sameJson } from '../../util/json';
import { parseDocuments } from '../../yaml/documents';

/** One definition of a plugin, by the name that a source calls it. */
export interface PluginDefinition {
  readonly name: string;
  readonly spec: JsonObject;
}

const MAY_DEFINE = /[Cc]onfigManagementPlugin|\bcmp["']?:/;

/** They may stand alone, in a ConfigMap's text, in argocd-cm, or in the values of Argo CD's chart, however nested. */
export function pluginsDefinedIn(text: string): PluginDefinition[] {
  return MAY_DEFINE.test(text) ? documentsIn(text).flatMap(definitionsIn) : [];
}

/** What a source's plugin comes to, when every definition of it is the same plain Kustomize or Helm. */
export function plainPluginOf(
  source: ArgoSource,
  app: AppIdentity,
  defined: readonly PluginDefinition[],
): PlainPlugin | undefined {
  const [first, ...others] = defined
    .filter(({ name }) => name === asObject(source.value.plugin).name)
    .map(({ spec }) => readPlainPlugin(spec, source, app));
  return others.every((other) => sameJson(other, first)) ? first : undefined;
}

/** The source that renders the same without the plugin. */
export function withoutPlugin(source: ArgoSource, plugin: PlainPlugin): ArgoSource {
  const helm = plugin.tool === 'helm' ? plugin.helm : undefined;
  return { ...source, value: { ...source.value, plugin: undefined, helm } };
}

function documentsIn(text: string): Json[] {
  const documents = attempt(() => parseDocuments(text, ''));
  return documents instanceof CheckError ? [] : documents.map(({ value }) => value);
}

function definitionsIn(value: Json | undefined): PluginDefinition[] {
  if (typeof value === 'string') return value.includes('\n') ? pluginsDefinedIn(value) : [];
  if (Array.isArray(value)) return value.flatMap(definitionsIn);
  if (!isObject(value)) return [];
  if (value.kind === 'ConfigManagementPlugin') return [definition(asObject(value.metadata).name, value.spec)];
  const listed = documentsIn(textOf(value.configManagementPlugins) ?? '').flat();
  return [
    ...Object.entries(asObject(asObject(value.cmp).plugins)).map(([name, spec]) => definition(name, spec)),
    ...listed.map((spec) => definition(asObject(spec).name, spec)),
    ...Object.values(value).flatMap(definitionsIn),
  ];
}

function definition(name: Json | undefined, written: Json | undefined): PluginDefinition {
  const spec = asObject(written);
  return { name: [name, spec.version].map(textOf).filter(Boolean).join('-'), spec };
}
