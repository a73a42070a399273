import { expect, test } from 'vitest';
import { temporaryChart } from '../support/files';
import { core, workload } from '../support/hooks';
import { raisedRules } from '../support/objects';
import { reportOf } from '../support/programs';

test.each([
  ['token', ['needed-object-out-of-order']],
  ['users-own', []],
])('a pod comes to mount Secret %s, and only an install renders token', async (secretName, expected) => {
  const next = temporaryChart({
    'templates/main.yaml': workload(
      { volumes: [{ name: 'token', secret: { secretName } }] },
      { container: { volumeMounts: [{ name: 'token', mountPath: '/token' }] } },
    ),
    'templates/token.yaml': `{{ if .Release.IsInstall }}${JSON.stringify(core('Secret', 'token'))}{{ end }}`,
  });
  const report = await reportOf(['diff', temporaryChart({ 'templates/main.yaml': workload() }), next]);
  expect(raisedRules(report)).toEqual(expected);
});
