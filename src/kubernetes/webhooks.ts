// The servers that the API server calls: admission webhooks, conversion webhooks and aggregated APIs.
import type { ApiResource } from '../model/cluster';
import { type Resource, groupOf, isCrd, versionOf } from '../model/resource';
import { type Json, type JsonObject, asObject, asString, objectsIn, stringsIn } from '../util/json';
import { type FieldPath, valueAt } from '../util/path';
import { meetsAll, requirementsOf } from './label-selector';

export interface Webhook {
  readonly type: 'admission' | 'conversion' | 'aggregation';
  /** The configuration, CRD or APIService that declares it. */
  readonly owner: Resource;
  readonly name: string;
  /** Its entry in the owner. */
  readonly path: FieldPath;
  readonly entry: JsonObject;
  /** Where `service` and `caBundle` are. */
  readonly clientPath: FieldPath;
  readonly service: { readonly kind: 'Service'; readonly namespace: string; readonly name: string };
  readonly port: number;
  /** Decoded. */
  readonly caBundle: string;
  /** A request fails when the call does. */
  readonly failsClosed: boolean;
}

const CONFIGURATIONS = ['MutatingWebhookConfiguration', 'ValidatingWebhookConfiguration'];

function isWebhookConfiguration({ kind }: Pick<Resource, 'kind'>): boolean {
  return CONFIGURATIONS.includes(kind);
}

/** It parses no CRD whose text shows that it has no webhook. */
export function mayDeclareWebhooks(resource: Resource): boolean {
  if (isCrd(resource)) return resource.text?.includes('conversionReviewVersions') ?? true;
  return isWebhookConfiguration(resource) || resource.kind === 'APIService';
}

/** Those that a Service serves. One with a `url` lies outside the cluster. */
export function webhooksOf(owner: Resource): Webhook[] {
  if (!mayDeclareWebhooks(owner)) return [];
  if (owner.kind === 'APIService') return webhookAt(owner, 'aggregation', ['spec'], []);
  if (isCrd(owner)) {
    // With a single version there is nothing to convert.
    const converts =
      valueAt(owner.body, 'spec.conversion.strategy') === 'Webhook' &&
      objectsIn(valueAt(owner.body, 'spec.versions')).length > 1;
    return converts ? webhookAt(owner, 'conversion', ['spec', 'conversion', 'webhook'], ['clientConfig']) : [];
  }
  return objectsIn(owner.body.webhooks).flatMap((_, index) =>
    webhookAt(owner, 'admission', ['webhooks', index], ['clientConfig']),
  );
}

function webhookAt(owner: Resource, type: Webhook['type'], path: FieldPath, client: FieldPath): Webhook[] {
  const entry = asObject(valueAt(owner.body, path));
  const { service, caBundle } = asObject(valueAt(entry, client));
  const { namespace, name, port } = asObject(service);
  if (typeof namespace !== 'string' || typeof name !== 'string') return [];
  const policy = entry.failurePolicy ?? (versionOf(owner.apiVersion) === 'v1' ? 'Fail' : 'Ignore');
  return [
    {
      type,
      owner,
      name: asString(entry.name) ?? owner.name,
      path,
      entry,
      clientPath: [...path, ...client],
      service: { kind: 'Service', namespace, name },
      port: typeof port === 'number' ? port : 443,
      caBundle: Buffer.from(asString(caBundle) ?? '', 'base64').toString(),
      failsClosed: type !== 'admission' || policy === 'Fail',
    },
  ];
}

export interface AdmissionRequest {
  readonly operation: 'CREATE' | 'UPDATE' | 'DELETE';
  readonly api: ApiResource;
  readonly labels: JsonObject;
  /** Absent for an object in no namespace. Unless `areKnown`, these are only the labels that every Namespace has. */
  readonly namespaceLabels?: { readonly labels: JsonObject; readonly areKnown: boolean };
}

/** Whether a webhook is called. `maybe`: it rests on unseen labels of the namespace, or on a CEL condition. */
export function intercepts({ type, owner, entry }: Webhook, request: AdmissionRequest): 'yes' | 'maybe' | 'no' {
  const { operation, api, labels, namespaceLabels } = request;
  if (type === 'conversion') {
    const stored = objectsIn(valueAt(owner.body, 'spec.versions')).find(({ storage }) => storage)?.name;
    return owner.name === `${api.plural}.${groupOf(api.apiVersion)}` && stored !== versionOf(api.apiVersion)
      ? 'yes'
      : 'no';
  }
  // No webhook is called for these, so that none can lock itself in.
  if (isWebhookConfiguration(api)) return 'no';
  const has = (list: Json | undefined, ...wanted: string[]): boolean =>
    stringsIn(list).some((item) => item === '*' || wanted.includes(item));
  const covers = objectsIn(entry.rules).some(
    (rule) =>
      has(rule.operations, operation) &&
      has(rule.apiGroups, groupOf(api.apiVersion)) &&
      (entry.matchPolicy !== 'Exact' || has(rule.apiVersions, versionOf(api.apiVersion))) &&
      has(rule.resources, api.plural, '*/*', `${api.plural}/*`) &&
      has([rule.scope ?? '*'], api.namespaced ? 'Namespaced' : 'Cluster'),
  );
  if (!covers || !meetsAll(labels, requirementsOf(entry.objectSelector))) return 'no';
  const onNamespace = requirementsOf(entry.namespaceSelector);
  if (namespaceLabels && !meetsAll(namespaceLabels.labels, onNamespace)) return 'no';
  const restsOnUnseen =
    namespaceLabels?.areKnown === false && onNamespace.some(({ key }) => !(key in namespaceLabels.labels));
  return restsOnUnseen || objectsIn(entry.matchConditions).length > 0 ? 'maybe' : 'yes';
}
