import { type Json, type JsonObject, asObject, asString } from '../../util/json';
import { valueAt } from '../../util/path';
import { clientConfig } from './admission';
import { type Checks, ensure, field, fields, forbidden, required, when, whenIs, within } from './checks';
import { between, dnsSubdomain, kindName, matching, oneOf, port, serviceName } from './formats';

const isNamed =
  (first: string, second: string) =>
  (object: JsonObject): boolean => {
    const part = (path: string): Json | undefined => valueAt(object, path);
    return part('metadata.name') === `${asString(part(first)) ?? ''}.${asString(part(second)) ?? ''}`;
  };

/** The objects that add APIs to the server. */
export const extensionChecks: Checks = {
  'apiregistration.APIService': [
    ensure('metadata.name', 'must be spec.version, a dot and spec.group', isNamed('spec.version', 'spec.group')),
    within(
      'spec',
      required('groupPriorityMinimum', 'versionPriority'),
      field('groupPriorityMinimum', between(1, 20000)),
      field('versionPriority', between(1, 1000)),
      within('service', required('name', 'namespace'), field('port', port)),
      whenIs('insecureSkipTLSVerify', true, forbidden('caBundle')),
      when('without a service', ({ service }) => !service, forbidden('caBundle', 'insecureSkipTLSVerify')),
    ),
  ],
  // The schemas and versions of a CRD are judged in kubernetes/crd.
  'apiextensions.CustomResourceDefinition': [
    ensure(
      'metadata.name',
      'must be spec.names.plural, a dot and spec.group',
      isNamed('spec.names.plural', 'spec.group'),
    ),
    within(
      'spec',
      required('group', 'scope', 'names.plural', 'names.kind'),
      field('group', dnsSubdomain, matching(/\./, 'have at least one dot')),
      ensure(
        'names.listKind',
        'must differ from names.kind',
        ({ names }) => !asObject(names).kind || asObject(names).kind !== asObject(names).listKind,
      ),
      field('scope', oneOf('Namespaced', 'Cluster')),
      fields(['names.kind', 'names.listKind'], kindName),
      fields(['names.plural', 'names.singular', 'names.shortNames.*', 'names.categories.*'], serviceName),
      within(
        'conversion',
        required('strategy'),
        field('strategy', oneOf('None', 'Webhook')),
        whenIs('strategy', 'Webhook', required('webhook.clientConfig', 'webhook.conversionReviewVersions')),
        whenIs('strategy', 'None', forbidden('webhook.clientConfig')),
      ),
    ),
  ],
  'apiextensions.WebhookClientConfig': clientConfig,
};
