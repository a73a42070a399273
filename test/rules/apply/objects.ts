import { applyRules } from '../../../src/rules/apply';
import { runRules } from '../../../src/rules/run';
import { withValueAt } from '../../../src/util/path';
import { findingsOf, upgradeOf } from '../../support/upgrade';

export const CONTAINER = 'spec.template.spec.containers.0';

const metadata = { name: 'shop' };
const containers = [{ name: 'app', image: 'shop:1' }];
const workload = {
  selector: { matchLabels: { app: 'shop' } },
  template: { metadata: { labels: { app: 'shop', tier: 'web' } }, spec: { containers } },
};
const claimSpec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };

export const deployment = { apiVersion: 'apps/v1', kind: 'Deployment', metadata, spec: workload };
export const statefulSet = {
  ...deployment,
  kind: 'StatefulSet',
  spec: { ...workload, serviceName: 'shop', volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: claimSpec }] },
};
export const job = {
  apiVersion: 'batch/v1',
  kind: 'Job',
  metadata,
  spec: { template: { spec: { restartPolicy: 'Never', containers } } },
};
export const service = {
  apiVersion: 'v1',
  kind: 'Service',
  metadata,
  spec: { ports: [{ name: 'https', port: 443, protocol: 'TCP' }] },
};
export const claim = {
  apiVersion: 'v1',
  kind: 'PersistentVolumeClaim',
  metadata,
  spec: { ...claimSpec, storageClassName: 'fast' },
};
export const configMap = { apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { mode: 'fast' } };
export const secret = { apiVersion: 'v1', kind: 'Secret', metadata, stringData: { token: 'first-secret' } };

/** A copy with each dotted path set, or removed where the value is undefined. */
export function edit(object, changes) {
  const stepsOf = (path) => path.split('.').map((step) => (/^\d+$/.test(step) ? Number(step) : step));
  return Object.entries(changes).reduce((result, [path, value]) => withValueAt(result, stepsOf(path), value), object);
}

export function findingsOfEdit(old, changes, more = {}) {
  return findingsOf(applyRules, { old, new: edit(old, changes), ...more });
}

export function rulesOfEdit(old, changes, more = {}) {
  return findingsOfEdit(old, changes, more).map(({ rule }) => rule);
}

export function resultsOf(parts) {
  return runRules(applyRules, upgradeOf(parts), 'shop');
}
