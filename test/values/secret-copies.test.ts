import { expect, test } from 'vitest';
import { secretCopiesIn, withOtherSecrets } from '../../src/values/secret-copies';
import { resourcesOf } from '../support/upgrade';

const settings = (text) =>
  resourcesOf({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'settings' }, data: { text } });

test('only what has a telling key or goes into a Secret is exchanged, and keeps its shape', () => {
  const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'a' }, stringData: { entry: 'x9$Lq' } };
  const values = { host: 'db', seed: 'x9$Lq', token: 1290, env: [{ name: 'PASSWORD', value: 'Az-9' }] };
  expect(withOtherSecrets(values, resourcesOf(secret))).toEqual({
    host: 'db',
    seed: 'y1$Mr',
    token: 2310,
    env: [{ name: 'PASSWORD', value: 'Ba-1' }],
  });
  expect(withOtherSecrets({ host: 'db', password: '{{ .Values.host }}' }, [])).toBeUndefined();
});

test('what stands between two secrets on one line is no copy', () => {
  const [own, other] = ['a=Q1&amp;W2;region=north;b=E3R4', 'a=R2&amp;X3;region=north;b=F4S5'].map(settings);
  expect(secretCopiesIn(own, own, other)).toEqual(['Q1&amp;W2', 'E3R4']);
});
