import { describe, expect, test } from 'vitest';
import { loadChart } from '../../../src/sources/helm/chart-files';
import { crdsFolderOf } from '../../../src/yaml/crds-folder';
import { parseRendered } from '../../../src/yaml/rendered';
import { temporaryFolder } from '../../support/files';
import { HELM, succeed } from '../../support/programs';

/** The files of a chart that has one CRD, named after it. */
function chartAt(folder, name, { metadata = {}, files = {} } = {}) {
  const crd = { apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition', metadata: { name } };
  const all = {
    'Chart.yaml': { apiVersion: 'v2', name, version: '1.0.0', ...metadata },
    'crds/main.yaml': crd,
    ...files,
  };
  return Object.fromEntries(Object.entries(all).map(([path, content]) => [folder + path, content]));
}

const needs = (...entries) => ({ dependencies: entries.map((entry) => ({ version: '1.0.0', ...entry })) });

const FILES = {
  ...chartAt('', 'top', {
    metadata: needs(
      { name: 'switched', alias: 'db', condition: 'db.enabled,global.all' },
      { name: 'tagged', tags: ['a', 'b'] },
      { name: 'quiet', condition: 'quiet.enabled' },
    ),
  }),
  ...chartAt('charts/switched/', 'switched', {
    metadata: { apiVersion: 'v1' },
    files: { 'requirements.yaml': needs({ name: 'inner', condition: 'inner.enabled' }) },
  }),
  ...chartAt('charts/switched/charts/inner/', 'inner'),
  ...chartAt('charts/tagged/', 'tagged'),
  ...chartAt('charts/quiet/', 'quiet', { files: { 'values.yaml': 'enabled: false' } }),
  ...chartAt('charts/undeclared/', 'undeclared'),
};

describe.each(['helm3', 'helm4'])('crds/ holds what %s would install', (engine) => {
  test.each([
    {},
    { db: { enabled: false }, quiet: { enabled: true }, tags: { a: false } },
    { db: { inner: { enabled: false } }, tags: { a: false, b: true } },
    { global: { all: false } },
  ])('with the values %j', async (values) => {
    const [chart, own] = [temporaryFolder(FILES), temporaryFolder({ 'values.yaml': values })];
    const output = await succeed(HELM[engine], ['template', chart, '--include-crds', '-f', `${own}/values.yaml`]);
    const names = (crds) => crds.map(({ name }) => name).sort();
    expect(names(crdsFolderOf(loadChart(chart), values))).toEqual(names(parseRendered(output)));
  });
});
