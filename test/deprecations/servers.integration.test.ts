import { expect, test } from 'vitest';
import { builtInProjects } from '../../src/deprecations/built-in';
import { isAtLeast } from '../../src/deprecations/versions';
import { startCluster } from '../support/cluster';

/** A comma-separated list in this variable holds the entries against other releases. */
const VERSIONS = (process.env.REGISTRY_SERVERS ?? '1.21,1.25,1.34').split(',');

const { entries } = builtInProjects().find(({ name }) => name === 'kubernetes');
// Audit policies are a file of the server's own, and no API.
const APIS = entries
  .filter(({ surface, name }) => surface === 'api' && !name.startsWith('audit.k8s.io/'))
  .flatMap((entry) => entry.kinds.map((kind) => ({ ...entry, kind })));

/** Each `apiVersion Kind` of a server with every API switched on. */
async function servedBy(version) {
  const flags = ['--runtime-config=api/all=true', '--feature-gates=AllAlpha=true,AllBeta=true'];
  const cluster = await startCluster({ version: version === '1.34' ? undefined : version, flags });
  try {
    const { groups } = (await cluster.request('GET', '/apis')).body;
    const paths = [
      '/api/v1',
      ...groups.flatMap(({ versions }) => versions.map(({ groupVersion }) => `/apis/${groupVersion}`)),
    ];
    const lists = await Promise.all(paths.map(async (path) => (await cluster.request('GET', path)).body));
    return new Set(
      lists.flatMap(({ groupVersion, resources }) =>
        resources.flatMap(({ name, kind }) => (name.includes('/') ? [] : [`${groupVersion} ${kind}`])),
      ),
    );
  } finally {
    await cluster.stop();
  }
}

test.each(VERSIONS)('the Kubernetes entries agree with a %s API server', async (version) => {
  const served = await servedBy(version);
  const faults = APIS.flatMap(
    ({ name, kind, deprecatedIn, removedIn, replacement, replacementKind, replacementSince }) => {
      const reached = (bound) => bound !== undefined && isAtLeast(version, bound);
      const isServed = served.has(`${name} ${kind}`);
      const successor = `${replacement} ${replacementKind ?? kind}`;
      return [
        reached(removedIn) && isServed && `${name} ${kind} is served after its removal`,
        reached(deprecatedIn) && !reached(removedIn) && !isServed && `${name} ${kind} is gone before its removal`,
        replacementSince &&
          reached(replacementSince) !== served.has(successor) &&
          `${successor} did not come in ${replacementSince}`,
      ].filter(Boolean);
    },
  );
  expect(faults).toEqual([]);

  // What this server has and the newest one lacks must be listed.
  const listed = new Set(APIS.map(({ name, kind }) => `${name} ${kind}`));
  const unlisted = [...served].filter((api) => /v\d(?:alpha|beta)/.test(api) && !listed.has(api));
  expect(unlisted.filter((api) => !STILL_CURRENT.has(api))).toEqual([]);
});

/** Alpha and beta APIs that Kubernetes 1.36 has not deprecated. */
const STILL_CURRENT = new Set([
  'admissionregistration.k8s.io/v1beta1 MutatingAdmissionPolicy',
  'admissionregistration.k8s.io/v1beta1 MutatingAdmissionPolicyBinding',
  'certificates.k8s.io/v1beta1 ClusterTrustBundle',
  'internal.apiserver.k8s.io/v1alpha1 StorageVersion',
]);
