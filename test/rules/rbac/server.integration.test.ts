import fc from 'fast-check';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { accessOf } from '../../../src/kubernetes/rbac/access';
import { URL_GROUP, allowedBy } from '../../../src/kubernetes/rbac/permissions';
import { startCluster } from '../../support/cluster';
import { eventually } from '../../support/programs';
import { resourcesOf } from '../../support/upgrade';
import { object } from '../lifecycle/objects';

const RBAC = 'rbac.authorization.k8s.io';
const SETUPS = 60;
const QUESTIONS = 40;
const NAMESPACES = ['default', 'kube-public'];
const VERBS = ['get', 'list', 'update'];
const GROUPS = ['', 'apps'];
const RESOURCES = ['pods', 'pods/log', 'pods/status', 'deployments', 'deployments/status'];

const oneOf = (items) => fc.constantFrom(...items);
const someOf = (items) => fc.subarray(items, { minLength: 1, maxLength: 3 });
const verbs = someOf([...VERBS, '*']);
const resourceRule = fc.record({
  verbs,
  apiGroups: someOf([...GROUPS, '*']),
  resources: someOf([...RESOURCES, '*', '*/status', 'pods/*']),
  resourceNames: oneOf([[], [], ['a'], ['*']]),
});
const urlRule = fc.record({ verbs, nonResourceURLs: someOf(['/metrics', '/metrics/*', '/met*', '*']) });
const grant = fc.record({
  shape: oneOf(['Role', 'ClusterRole in a namespace', 'ClusterRole', 'default role']),
  rules: fc.array(resourceRule, { minLength: 1, maxLength: 2 }),
  urlRules: fc.array(urlRule, { maxLength: 1 }),
  namespace: oneOf(NAMESPACES),
  defaultRole: oneOf(['system:aggregate-to-view', 'system:monitoring', 'system:node']),
  subject: oneOf(['account', 'account without a namespace', 'user', 'group', 'another account']),
});
const question = fc.oneof(
  {
    weight: 4,
    arbitrary: fc.record({
      verb: oneOf(VERBS),
      group: oneOf(GROUPS),
      resource: oneOf(RESOURCES),
      name: oneOf([undefined, 'a', 'b']),
      namespace: oneOf([undefined, ...NAMESPACES]),
    }),
  },
  {
    weight: 1,
    arbitrary: fc.record({
      verb: oneOf(VERBS),
      group: fc.constant(URL_GROUP),
      resource: oneOf(['/metrics', '/metrics/slis', '/version', '/logs']),
    }),
  },
);

let cluster;
beforeAll(async () => (cluster = await startCluster()));
afterAll(() => cluster?.stop());

/** Each setup has an account namespace of its own, so that none needs clearing away. */
function manifestsOf({ shape, rules, urlRules, namespace, defaultRole, subject }, name, home) {
  const isWide = shape === 'ClusterRole';
  const roleKind = shape === 'Role' ? 'Role' : 'ClusterRole';
  const subjects = {
    account: { kind: 'ServiceAccount', name: 'shop', namespace: home },
    'account without a namespace': { kind: 'ServiceAccount', name: 'shop', namespace: isWide ? home : undefined },
    user: { kind: 'User', name: `system:serviceaccount:${home}:shop` },
    group: { kind: 'Group', name: `system:serviceaccounts:${home}` },
    'another account': { kind: 'ServiceAccount', name: 'other', namespace: home },
  };
  return [
    object(
      `${RBAC}/v1`,
      roleKind,
      name,
      shape === 'Role' ? { metadata: { namespace }, rules } : { rules: [...rules, ...urlRules] },
    ),
    object(`${RBAC}/v1`, isWide ? 'ClusterRoleBinding' : 'RoleBinding', name, {
      metadata: isWide ? {} : { namespace },
      roleRef: { apiGroup: RBAC, kind: roleKind, name: shape === 'default role' ? defaultRole : name },
      subjects: [subjects[subject]],
    }),
  ];
}

async function create(manifest) {
  const scope = manifest.metadata.namespace ? `/namespaces/${manifest.metadata.namespace}` : '';
  const { status, body } = await cluster.request(
    'POST',
    `/apis/${RBAC}/v1${scope}/${manifest.kind.toLowerCase()}s`,
    manifest,
  );
  expect(status, body.message).toBe(201);
}

async function serverAllows(home, { verb, group, resource: path, name, namespace }) {
  const [resource, subresource] = path.split('/');
  const attributes =
    group === URL_GROUP
      ? { nonResourceAttributes: { verb, path } }
      : { resourceAttributes: { verb, group, resource, subresource, name, namespace } };
  const groups = ['system:authenticated', 'system:serviceaccounts', `system:serviceaccounts:${home}`];
  const spec = { user: `system:serviceaccount:${home}:shop`, groups, ...attributes };
  const { body } = await cluster.request('POST', '/apis/authorization.k8s.io/v1/subjectaccessreviews', { spec });
  return body.status.allowed;
}

/** The authorizer reads from a cache for each kind. Once it knows the newest object of each, it knows them all. */
async function waitForAuthorizer() {
  for (const shape of ['Role', 'ClusterRole']) {
    const home = `last-${shape.toLowerCase()}`;
    const rules = [{ verbs: ['get'], apiGroups: [''], resources: ['pods'] }];
    for (const manifest of manifestsOf(
      { shape, rules, urlRules: [], namespace: 'default', subject: 'account' },
      home,
      home,
    ))
      await create(manifest);
    await eventually('the authorizer', () =>
      serverAllows(home, { verb: 'get', group: '', resource: 'pods', namespace: 'default' }),
    );
  }
}

it('answers as the API server does on generated roles', async () => {
  const setups = fc
    .sample(fc.array(grant, { minLength: 1, maxLength: 3 }), { seed: 1, numRuns: SETUPS })
    .map((grants, index) => {
      const home = index === 0 ? 'default' : `home-${index}`;
      return { home, manifests: grants.flatMap((one, at) => manifestsOf(one, `generated-${index}-${at}`, home)) };
    });
  const manifests = setups.flatMap((setup) => setup.manifests);
  await Promise.all(manifests.map(create));
  await waitForAuthorizer();

  const access = accessOf(resourcesOf(manifests));
  let allowed = 0;
  for (const [seed, { home }] of setups.entries()) {
    const allows = allowedBy(access.grantsOf({ kind: 'ServiceAccount', namespace: home, name: 'shop' }));
    const questions = fc.sample(question, { seed, numRuns: QUESTIONS });
    const answers = await Promise.all(questions.map((one) => serverAllows(home, one)));
    expect(questions.filter((one, at) => allows(one) !== answers[at])).toEqual([]);
    allowed += answers.filter(Boolean).length;
  }
  expect(allowed).toBeGreaterThan((SETUPS * QUESTIONS) / 20);
  expect(allowed).toBeLessThan((SETUPS * QUESTIONS) / 2);
});
