import { isDeepStrictEqual } from 'node:util';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { builtInProjects } from '../../src/deprecations/built-in';
import { isAtLeast } from '../../src/deprecations/versions';
import { planMigration } from '../../src/migrate/plan';
import { startCluster } from '../support/cluster';
import { catalogWith, filesOf, object, scan } from '../support/registry';
import { BODIES, USES } from './samples';

/** A comma-separated list in this variable holds the entries against other releases. */
const VERSIONS = (process.env.REGISTRY_SERVERS ?? '1.21,1.25,1.34').split(',');
const NEWEST = '1.34';

const { entries } = builtInProjects().find(({ name }) => name === 'kubernetes');
// Audit policies are a file of the server's own, and no API.
const APIS = entries
  .filter(({ surface, name }) => surface === 'api' && !name.startsWith('audit.k8s.io/'))
  .flatMap((entry) => entry.kinds.map((kind) => ({ ...entry, kind })));

/** Alpha and beta APIs that Kubernetes 1.37 has not deprecated. */
const STILL_CURRENT = new Set(['internal.apiserver.k8s.io/v1alpha1 StorageVersion']);

describe.each(VERSIONS)('the Kubernetes entries, on a %s API server with every API switched on', (version) => {
  const reached = (bound) => bound !== undefined && isAtLeast(version, bound);
  const settings = { targets: { kubernetes: version } };
  /** Where to create each `apiVersion Kind`. */
  const served = new Map();
  let cluster;

  beforeAll(async () => {
    const flags = ['--runtime-config=api/all=true', '--feature-gates=AllAlpha=true,AllBeta=true'];
    cluster = await startCluster({ version: version === NEWEST ? undefined : version, flags });
    const { groups } = (await cluster.request('GET', '/apis')).body;
    const roots = groups.flatMap(({ versions }) => versions.map(({ groupVersion }) => `/apis/${groupVersion}`));
    for (const root of ['/api/v1', ...roots]) {
      const { groupVersion, resources } = (await cluster.request('GET', root)).body;
      for (const { name, kind, namespaced } of resources.filter((each) => !each.name.includes('/')))
        served.set(`${groupVersion} ${kind}`, `${root}${namespaced ? '/namespaces/default' : ''}/${name}`);
    }
  });
  afterAll(() => cluster?.stop());

  /** A dry run: what the server would store, and what it says of deprecation. */
  async function create(manifest) {
    const path = served.get(`${manifest.apiVersion} ${manifest.kind}`);
    const { status, headers, body } = await cluster.request('POST', `${path}?dryRun=All`, manifest);
    const warning = /deprecated|non-functional|removed/i.test(headers.warning ?? '') ? headers.warning : undefined;
    return { refusal: status < 300 ? undefined : body.message, warning, body };
  }

  function migrated(manifest) {
    const text = planMigration(filesOf({ 'a.yaml': manifest }), catalogWith(settings)).texts.get('a.yaml');
    return text && parse(text);
  }

  test('agree with what it serves', () => {
    const faults = APIS.flatMap(
      ({ name, kind, deprecatedIn, removedIn, replacement, replacementKind, replacementSince }) => {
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
    const unlisted = [...served.keys()].filter((api) => /v\d(?:alpha|beta)/.test(api) && !listed.has(api));
    expect(unlisted.filter((api) => !STILL_CURRENT.has(api))).toEqual([]);
  });

  test('agree with its warnings on APIs', async () => {
    const faults = [];
    let warned = 0;
    for (const [api, path] of served) {
      const { headers } = await cluster.request('GET', `${path}?limit=1`);
      const [, since, gone] = /deprecated in v([\d.]+)\+(?:, unavailable in v([\d.]+)\+)?/.exec(headers.warning) ?? [];
      if (!since) continue;
      warned++;
      const entry = APIS.find(({ name, kind }) => `${name} ${kind}` === api);
      const removal = entry?.removedIn ?? entry?.earliestRemoval?.version;
      // An alpha version may leave before its schedule.
      const agrees = entry?.deprecatedIn === since && (removal === gone || api.includes('alpha'));
      if (!agrees) faults.push(`${headers.warning}: listed from ${entry?.deprecatedIn} to ${removal}`);
    }
    expect(faults).toEqual([]);
    expect(warned).toBeGreaterThan(0);
  });

  test('rewrite an API version only where it stores the same', async () => {
    const faults = [];
    const pairs = APIS.filter(
      ({ name, kind, rewrite, replacement }) =>
        rewrite && served.has(`${name} ${kind}`) && served.has(`${replacement} ${kind}`),
    );
    const contentOf = ({ body }) => ({
      ...body,
      ...{ apiVersion: undefined, metadata: undefined, status: undefined },
      // Each version fills in a subject's group under its own key.
      subjects: body.subjects?.map(({ kind, name }) => ({ kind, name })),
    });
    for (const { name, kind } of pairs) {
      const manifest = object(name, kind, BODIES[kind]);
      const [before, after] = [await create(manifest), await create(migrated(manifest))];
      const problem = before.refusal ?? after.refusal ?? after.warning;
      if (problem) faults.push(`${name} ${kind}: ${problem}`);
      else if (!isDeepStrictEqual(contentOf(before), contentOf(after)))
        faults.push(`${name} ${kind}: ${JSON.stringify([before, after].map(contentOf))}`);
    }
    expect(faults).toEqual([]);
    expect(pairs).not.toEqual([]);
  });

  test('report each field, label, annotation and volume that it warns of, and rewrite to what it takes', async () => {
    const faults = [];
    for (const [name, manifest] of USES) {
      const { refusal, warning } = await create(manifest);
      const entry = entries.find((each) => each.name === name);
      const since = /deprecated (?:in|since) v(1\.\d+)/.exec(warning)?.[1];
      const isReported = scan({ 'a.yaml': manifest }, settings).some(({ effect }) => effect !== 'note');
      if (refusal) faults.push(`${name}: ${refusal}`);
      if (warning && !isReported) faults.push(`${name} is not reported: ${warning}`);
      if (since && since !== entry.deprecatedIn)
        faults.push(`${name} is listed from ${entry.deprecatedIn}: ${warning}`);

      const rewritten = migrated(manifest);
      const after = rewritten && (await create(rewritten));
      if (after?.refusal ?? after?.warning) faults.push(`${name}, rewritten: ${after.refusal ?? after.warning}`);
      if (entry.rewrite && version === NEWEST && !rewritten) faults.push(`${name} is not rewritten`);
    }
    expect(faults).toEqual([]);
  });
});

test('each entry that the newest server can take has a sample', () => {
  const unsampled = entries.filter(({ surface, name }) => surface !== 'api' && !USES.some(([used]) => used === name));
  // No 1.34 server has these fields.
  expect(unsampled.map(({ name }) => name)).toEqual([
    'spec.topologyKeys',
    'spec.resourceClaims[].source',
    'spec.workloadRef',
  ]);
});
