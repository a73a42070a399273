import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { renderSide } from '../../../src/gather/render-sides';
import { engineOf } from '../../../src/model/engine';
import { connectToCluster } from '../../../src/sources/cluster/client';
import { readHistory } from '../../../src/sources/cluster/releases';
import { valuesForUpgrade } from '../../../src/sources/helm/reuse-values';
import { parseRendered } from '../../../src/yaml/rendered';
import { startCluster } from '../../support/cluster';
import { temporaryChart } from '../../support/files';
import { configMapTemplate } from '../../support/objects';
import { HELM, succeed } from '../../support/programs';

let cluster;
beforeAll(async () => {
  cluster = await startCluster();
  Object.assign(process.env, cluster.env);
});
afterAll(() => cluster?.stop());

const echo = (defaults, version) =>
  temporaryChart(
    { 'values.yaml': defaults, 'templates/echo.yaml': configMapTemplate('values: {{ toJson .Values | quote }}') },
    { version },
  );

const MODES = {
  default: [],
  reset: ['--reset-values'],
  reuse: ['--reuse-values'],
  'reset-then-reuse': ['--reset-then-reuse-values'],
};
const GIVEN = [undefined, 'nested.added=2,list[0]=z', 'nested.mine=null,changed=null'];

describe.each(['helm3', 'helm4'])('the values of an upgrade are those that %s computes', (engine) => {
  let next, history;
  beforeAll(async () => {
    process.env.HELM_BIN = HELM[engine];
    const old = echo({ changed: 'old', gone: 1, nested: { mine: 'default', kept: true }, list: ['a'] }, '1.0.0');
    next = echo({ changed: 'new', fresh: 1, nested: { mine: 'new default', kept: true }, list: ['b'] }, '2.0.0');
    await succeed(HELM[engine], ['install', engine, old, '--set', 'nested.mine=stored,list={x,y},own=1']);
    history = await readHistory(await connectToCluster(), engine, 'default');
  });

  test.each(Object.keys(MODES).flatMap((mode) => GIVEN.map((given) => [mode, given])))(
    '%s, with --set %s',
    async (mode, given) => {
      const flags = [...MODES[mode], ...(given ? ['--set', given] : [])];
      const dryRun = await succeed(HELM[engine], ['upgrade', engine, next, '--dry-run=server', '-o', 'json', ...flags]);
      const inputs = given ? [{ kind: 'flag', flag: 'set', expression: given }] : [];
      const { values, defaults } = await valuesForUpgrade(inputs, mode, history.baseline);
      const rendered = await renderSide(
        { kind: 'chart', path: next, values, defaults },
        { releaseName: engine, namespace: 'default', engine: engineOf(engine) },
      );
      expect(rendered.resources[0].body.data).toEqual(parseRendered(JSON.parse(dryRun).manifest)[0].body.data);
    },
  );

  test('a value given without a reuse flag drops the stored ones', async () => {
    const { evidence } = await valuesForUpgrade([{ kind: 'inline', values: { own: 2 } }], 'default', history.baseline);
    expect(evidence.droppedValues).toEqual({ nested: { mine: 'stored' }, list: ['x', 'y'] });
  });
});
