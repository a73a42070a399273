import { describe, expect, test } from 'vitest';
import { fluxBehaviour } from '../../src/declarations/behaviour';
import { readHelmRelease } from '../../src/declarations/flux/helm-release';
import { reinstallCauses, wantedInstallation } from '../../src/declarations/flux/installation';
import { readKustomization } from '../../src/declarations/flux/kustomization';
import { upgradeEngine } from '../../src/declarations/flux/release-engine';
import { toResource } from '../../src/model/resource';
import { helmRelease, kustomization } from '../gitops/support';

describe('a HelmRelease', () => {
  const read = (spec, name = 'shop') => readHelmRelease(toResource(helmRelease(name, '1.0.0', spec)));

  test('is named as the controller names it', () => {
    expect(read({ targetNamespace: 'web' }).names).toEqual({
      releaseName: 'web-shop',
      namespace: 'web',
      storageNamespace: 'team',
    });
    expect(read({}, 'a'.repeat(60)).names.releaseName).toMatch(/^a{40}-[\da-f]{12}$/);
  });

  test.each([
    [{}, { serverSide: true, crds: 'create-maybe-update', takeOwnership: true }],
    [
      { crds: 'CreateReplace', force: true },
      { crds: 'update', replace: false },
    ],
    [
      { crds: 'Skip', force: true, serverSideApply: 'disabled' },
      { crds: 'skip', replace: true },
    ],
  ])('with upgrade: %j applies with %j', (upgrade, engine) => {
    expect(upgradeEngine(read({ upgrade }), true)).toMatchObject(engine);
  });

  test.each([
    [{}, { waits: true, remediation: undefined }],
    [
      { disableWait: true, remediation: { retries: 3 } },
      { waits: false, waitsForJobs: false, remediation: 'rollback' },
    ],
    [{ remediation: { remediateLastFailure: true, strategy: 'uninstall' } }, { remediation: 'uninstall' }],
    [{ strategy: { name: 'RetryOnFailure' }, remediation: { retries: 3 } }, { remediation: undefined }],
  ])('with upgrade: %j fails as %j', (upgrade, action) => {
    expect(read({ upgrade }).upgrade).toMatchObject(action);
  });

  test('gives each reference its namespace and its field', () => {
    const { dependsOn, valuesFrom } = read({
      dependsOn: [{ name: 'db' }, { name: 'mesh', namespace: 'infra' }],
      valuesFrom: [{ kind: 'Secret', name: 'login', namespace: 'other' }],
    });
    expect(dependsOn).toEqual([
      { kind: 'HelmRelease', namespace: 'team', name: 'db', path: ['spec', 'dependsOn', 0] },
      { kind: 'HelmRelease', namespace: 'infra', name: 'mesh', path: ['spec', 'dependsOn', 1] },
    ]);
    expect(valuesFrom).toMatchObject([{ namespace: 'team', valuesKey: 'values.yaml', optional: false }]);
  });

  test('is installed again under a new name or chart, unless it renames the chart in place', () => {
    const causes = (spec, chart) =>
      reinstallCauses(wantedInstallation(read({}), 'shop'), wantedInstallation(read(spec), chart));
    expect(causes({ targetNamespace: 'web' }, 'shop')).toEqual(['release name', 'target namespace']);
    expect(causes({}, 'store')).toEqual(['chart name']);
    expect(causes({ upgrade: { chartNameChangeStrategy: 'InPlaceUpdate' } }, 'store')).toEqual([]);
  });
});

test.each([
  [{}, true],
  [{ prune: false }, false],
  [{ prune: false, deletionPolicy: 'Delete' }, true],
  [{ deletionPolicy: 'Orphan' }, false],
  [{ suspend: true }, false],
])('deleting a Kustomization with %j deletes its objects: %s', (spec, deletes) => {
  expect(readKustomization(toResource(kustomization('apps', './apps', spec))).deletesItsObjects).toBe(deletes);
});

test.each([
  [undefined, '', { strictSubstitution: true, postRendersHooks: true, mergesImages: true, installsServerSide: true }],
  ['2.9.1', '', { strictSubstitution: true, mergesImages: false }],
  [
    '2.8.8',
    '# --feature-gates=StrictPostBuildSubstitutions=true',
    { strictSubstitution: false, postRendersHooks: false },
  ],
  [
    '2.7',
    '- --feature-gates=A=true,StrictPostBuildSubstitutions=true',
    { strictSubstitution: true, installsServerSide: false },
  ],
  [
    '2.9',
    '--feature-gates=UseHelm3Defaults=true,DisableChartDigestTracking=true',
    { postRendersHooks: false, tracksChartDigest: false },
  ],
])('Flux %s with "%s" behaves as %j', (version, flags, behaviour) => {
  expect(fluxBehaviour(version && { version, from: 'a test' }, flags)).toMatchObject(behaviour);
});
