import { describe, expect, it } from 'vitest';
import { lostPermissions } from '../../../src/kubernetes/rbac/lost';
import { rbacRules } from '../../../src/rules/rbac';
import { findingsOf, resourcesOf } from '../../support/upgrade';
import { account, allow, binding, clusterRole, deployment, notCheckedOf, role, summaryOf } from '../lifecycle/objects';

const summary = (parts) => summaryOf(rbacRules, parts);
const messages = (old, next, more = {}) =>
  findingsOf(rbacRules, { old, new: next, ...more }).map(({ message }) => message);
const bound = (...rules) => [role('shop', ...rules), binding('shop', role('shop'), 'shop')];
const boundWidely = (...rules) => [
  clusterRole('shop', ...rules),
  binding('shop', 'shop', 'shop', 'ClusterRoleBinding'),
];
const feeding = (...rules) => ({
  ...clusterRole('carts', ...rules),
  metadata: { name: 'carts', labels: { 'rbac.authorization.k8s.io/aggregate-to-view': 'true' } },
});

describe('no change', () => {
  it.each([
    [
      'rules regrouped',
      bound(allow('get list', 'pods services')),
      bound(allow('list', 'services pods'), allow('get', 'pods'), allow('get', 'services')),
    ],
    [
      'a wildcard spelt out',
      bound(allow('*', 'pods')),
      bound(allow('get list watch create update patch delete deletecollection', 'pods')),
    ],
    ['a rule on an API that is gone', bound(allow('get', 'ingresses', 'extensions')), bound()],
    ['a rule that a namespace cannot use', bound(allow('get', 'nodes')), bound()],
    [
      'a renamed role',
      bound(allow('get', 'secrets')),
      [role('new', allow('get', 'secrets')), binding('new', role('new'), 'shop')],
    ],
    ['a dropped component', [account('shop'), ...bound(allow('get', 'pods'))], []],
  ])('is %s', (_, old, next) => {
    expect(messages(old, next)).toEqual([]);
  });

  it('is an account renamed along with its pods', () => {
    const release = (name, verbs) => [
      account(name),
      deployment('shop', { pod: { serviceAccountName: name } }),
      role(name, allow(verbs, 'secrets')),
      binding(name, role(name), name),
    ];
    expect(messages(release('a', 'get'), release('b', 'get'))).toEqual([]);
    expect(messages(release('a', 'get list'), release('b', 'get'))).toEqual([
      expect.stringMatching(/\ba\b.*list secrets/),
    ]);
  });
});

describe('a loss', () => {
  it('is said once, in words', () => {
    const parts = {
      old: bound(allow('create patch', 'events'), allow('patch', 'deployments/scale', 'apps')),
      new: bound(allow('create', 'events')),
    };
    expect(findingsOf(rbacRules, parts)).toMatchObject([
      {
        rule: 'permission-lost',
        effect: 'breaking',
        resource: { kind: 'ServiceAccount' },
        message: expect.stringMatching(/patch deployments\.apps\/scale.*events.*team/),
      },
    ]);
  });

  it('includes narrower names, wildcards and scope', () => {
    expect(messages(bound(allow('get', 'pods')), bound(allow('get', 'pods', '', { resourceNames: ['a'] })))).toEqual([
      expect.stringMatching(/get pods.*team.*named a\b/),
    ]);
    expect(messages(bound(allow('*', 'pods')), bound(allow('get list watch create update patch', 'pods')))).toEqual([
      expect.stringContaining('delete and deletecollection pods'),
    ]);
    expect(messages(boundWidely(allow('get', 'pods')), bound(allow('get', 'pods')))).toEqual([
      expect.stringMatching(/only.*team/),
    ]);
  });

  it('includes default roles, and roles that nobody showed', () => {
    expect(summary({ old: binding('a', 'edit', 'shop'), new: binding('b', 'view', 'shop') })).toEqual([
      'permission-lost breaking shop',
    ]);
    expect(messages(binding('a', 'theirs', 'shop'), [])).toEqual([expect.stringContaining('ClusterRole theirs')]);
    expect(notCheckedOf(rbacRules, { new: binding('a', 'theirs', 'shop') })).toEqual([
      expect.stringMatching(/ServiceAccount team\/shop.*ClusterRole theirs/),
    ]);
  });

  it('is told of a role by name, and of the role that it fed', () => {
    const carts = allow('get', 'carts', 'example.com');
    expect(summary({ old: feeding(carts), new: feeding() })).toEqual(['permission-lost breaking carts']);
    expect(summary({ old: feeding(carts), new: clusterRole('carts', carts) })).toEqual([
      'permission-lost breaking view',
    ]);
  });

  it("is an error through the user's binding, unless something else covers it", () => {
    const parts = { old: role('shop', allow('get list', 'pods')), new: role('shop', allow('get', 'pods')) };
    const mine = binding('mine', role('shop'), 'ci');
    expect(summary({ ...parts, objects: mine })).toEqual(['bound-role-narrowed regression mine']);
    expect(summary({ ...parts, objects: [mine, binding('more', 'view', 'ci')] })).toEqual([
      'permission-lost breaking shop',
    ]);
    expect(
      summary({ old: feeding(allow('get', 'carts', 'example.com')), objects: binding('mine', 'admin', 'ci') }),
    ).toContain('bound-role-narrowed regression mine');
  });
});

describe('a gain', () => {
  const DANGEROUS = ['dangerous-permission-gained breaking shop'];

  it.each([
    allow('*', 'pods'),
    allow('get', '*', 'apps'),
    allow('list', 'secrets'),
    allow('create', 'pods/exec'),
    allow('impersonate', 'serviceaccounts'),
    allow('escalate', 'roles', 'rbac.authorization.k8s.io'),
  ])('is dangerous for $verbs on $resources', (rule) => {
    expect(summary({ old: bound(), new: bound(rule) })).toEqual(DANGEROUS);
    expect(summary({ old: role('shop'), new: role('shop', rule) })).toEqual(DANGEROUS);
    expect(summary({ old: bound(rule), new: bound(rule) })).toEqual([]);
  });

  it('is dangerous for cluster-admin and for a wider scope', () => {
    expect(messages([], binding('a', 'cluster-admin', 'shop', 'ClusterRoleBinding'))).toEqual([
      expect.stringContaining('cluster-admin'),
    ]);
    expect(summary({ old: bound(allow('get', 'pods')), new: boundWidely(allow('get', 'pods')) })).toEqual(DANGEROUS);
  });

  it('leaves out what a wider gain includes', () => {
    const rule = allow('get', 'pods');
    expect(messages([], [...bound(rule), ...boundWidely(rule)])).toEqual([expect.stringMatching(/get pods\.$/)]);
  });

  it('is otherwise a note', () => {
    expect(summary({ old: bound(), new: bound(allow('get', 'pods/log')) })).toEqual(['permission-gained note shop']);
    expect(summary({ operation: 'install', new: bound(allow('get', 'secrets pods')) })).toEqual([
      'dangerous-permission-gained note shop',
    ]);
  });
});

it('lists the verbs that a set of roles lost', () => {
  const before = resourcesOf([role('a', allow('get list patch', 'pods')), role('b', allow('get', 'secrets'))]);
  const after = resourcesOf([role('a', allow('get', 'pods')), role('c', allow('list', 'pods'), allow('*', 'secrets'))]);
  expect(lostPermissions(before, after)).toMatchObject([
    { role: { name: 'a' }, group: '', resource: 'pods', verbs: ['patch'] },
  ]);
});
