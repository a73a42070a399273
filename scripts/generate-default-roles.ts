// Writes the roles that a fresh API server brings: node scripts/run.mjs scripts/generate-default-roles.ts
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startCluster } from '../test/support/cluster';
import { ROOT } from '../test/support/programs';

const API = 'rbac.authorization.k8s.io/v1';
const OUTPUT = join(ROOT, 'src/kubernetes/rbac/defaults.generated.json');
const GROUPS_OF_EVERY_ACCOUNT = ['system:authenticated', 'system:serviceaccounts'];

async function list(cluster, kind) {
  const { body } = await cluster.request('GET', `/apis/${API}/${kind.toLowerCase()}s`);
  return body.items.map(({ metadata: { name, namespace, labels }, ...rest }) => {
    return { apiVersion: API, kind, metadata: { name, namespace, labels }, ...rest };
  });
}

async function main() {
  const cluster = await startCluster();
  try {
    const roles = [...(await list(cluster, 'ClusterRole')), ...(await list(cluster, 'Role'))];
    const bindings = (await list(cluster, 'ClusterRoleBinding')).filter(({ subjects = [] }) =>
      subjects.some(({ name }) => GROUPS_OF_EVERY_ACCOUNT.includes(name)),
    );
    writeFileSync(OUTPUT, `[\n${[...roles, ...bindings].map((object) => JSON.stringify(object)).join(',\n')}\n]\n`);
  } finally {
    await cluster.stop();
  }
}

void main();
