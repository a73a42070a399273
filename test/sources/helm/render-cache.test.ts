import { expect, test, vi } from 'vitest';
import { renderOnce } from '../../../src/sources/helm/render-cache';

const chartOf = (text) => ({
  name: 'shop',
  version: '1.0.0',
  metadata: {},
  subcharts: [],
  files: new Map([['templates/a.yaml', Buffer.from(text)]]),
});
const clusterWith = (objects) => ({ kubeVersion: '1.34.3', apis: [], find: async () => objects });
const helm = () => vi.fn(async (view) => ({ output: JSON.stringify((await view?.find({ kind: 'Secret' })) ?? '') }));

test('the same chart and input are rendered once, and any other anew', async () => {
  const render = helm();
  await Promise.all(
    [
      ['a', 1],
      ['a', 1],
      ['b', 1],
      ['a', 2],
    ].map(([text, input]) => renderOnce(chartOf(text), input, undefined, render)),
  );
  expect(render).toHaveBeenCalledTimes(3);
});

test('a render holds only for a cluster that gives `lookup` the same answers', async () => {
  const render = helm();
  for (const objects of [[], [], [{ data: 'other' }]]) {
    const { output } = await renderOnce(chartOf('lookup'), 1, clusterWith(objects), render);
    expect(JSON.parse(output)).toEqual(objects);
  }
  expect(render).toHaveBeenCalledTimes(2);
});

test('a Helm that failed is run again', async () => {
  await expect(renderOnce(chartOf('fails'), 1, undefined, () => Promise.reject(new Error('killed')))).rejects.toThrow();
  expect(await renderOnce(chartOf('fails'), 1, undefined, helm())).toHaveProperty('output');
});
