import { core } from '../../support/hooks';

export function service(name = 'guard', port = 443) {
  return core('Service', name, { spec: { selector: { app: 'shop' }, ports: [{ port }] } });
}

/** One webhook over Baskets, which fails closed and is served by the Service `guard`. */
export function configuration(webhook = {}, metadata = {}) {
  const defaults = {
    name: 'check.example.com',
    sideEffects: 'None',
    admissionReviewVersions: ['v1'],
    clientConfig: { service: { name: 'guard', namespace: 'team' } },
    rules: [{ operations: ['CREATE', 'UPDATE'], apiGroups: ['example.com'], apiVersions: ['*'], resources: ['*'] }],
  };
  return {
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: 'ValidatingWebhookConfiguration',
    metadata: { name: 'guard', ...metadata },
    webhooks: [{ ...defaults, ...webhook }],
  };
}
