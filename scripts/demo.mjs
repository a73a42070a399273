// Checks the bundled upgrade with real Helm, shows the report, and exits 0 when the verdict is the expected one.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { installAndBuild } from './prepare.mjs';
import { ROOT, binFolder, findOnPath, installConda } from './tools.mjs';

const ARGUMENTS =
  'diff shop-1.4.0 shop-2.0.0 --release shop -n team --kube-version 1.34.3 -f values.yaml --objects cart.yaml';
const EXPECTED = ['crd regression', 'manifest rejected', 'rbac breaking', 'values regression'];

installAndBuild();
if (!findOnPath('helm')) installConda('helm4');
const helm = findOnPath('helm') ? 'helm' : join(binFolder('helm4'), 'helm');

const reportFile = join(ROOT, 'dist/demo-report.json');
console.log(`\n$ cd fixtures/demo\n$ hermes-check ${ARGUMENTS}\n`);
const { status } = spawnSync(
  process.execPath,
  [join(ROOT, 'bin/hermes-check'), ...ARGUMENTS.split(' '), '-o', `json=${reportFile}`],
  {
    cwd: join(ROOT, 'fixtures/demo'),
    env: { ...process.env, HELM_BIN: helm },
    stdio: 'inherit',
  },
);

const findings = status === 1 ? JSON.parse(readFileSync(reportFile, 'utf8')).findings : [];
const missing = EXPECTED.filter((kind) => !findings.some(({ surface, effect }) => `${surface} ${effect}` === kind));
console.log(
  missing.length === 0
    ? '\nThat is the expected verdict: the demo chart breaks a selector, a values key, a permission and a custom resource.'
    : `\nThat is not the expected verdict (exit code ${status}). Missing: ${missing.join(', ')}.`,
);
process.exitCode = missing.length === 0 ? 0 : 1;
