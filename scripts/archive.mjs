// Writes the built plugin as an archive in release/. With --executable, one for this platform that needs no Node.
import { cpSync, mkdirSync, mkdtempSync, readFileSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { create } from 'tar';
import { step } from './prepare.mjs';
import { ROOT } from './tools.mjs';

const COMMON = [
  'plugin.yaml',
  'plugin.complete',
  'completion.yaml',
  'bin/helm-plugin',
  'LICENSE',
  'dist/THIRD_PARTY_LICENSES.txt',
];
const FOR_NODE = ['bin/hermes-check', 'bin/require-node.js', 'dist/hermes-check.js'];
const STANDALONE = ['release/hermes-check', 'release/NODE_LICENSE.txt'];

const { executable } = parseArgs({ options: { executable: { type: 'boolean' } } }).values;
const { name, version } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
const platform = executable ? `-${process.platform}-${process.arch}` : '';
const file = join(ROOT, `release/${name}-${version}${platform}.tgz`);

if (executable) step(process.execPath, 'scripts/executable.mjs');
mkdirSync(join(ROOT, 'release'), { recursive: true });
const cwd = mkdtempSync(join(ROOT, 'release/staged-'));
try {
  for (const path of [...COMMON, ...(executable ? STANDALONE : FOR_NODE)])
    cpSync(join(ROOT, path), join(cwd, path.replace(/^release/, 'dist')));
  // Files at the top, with no `./` entry: the one layout that both Helm 3 and Helm 4 install from a URL.
  await create({ file, cwd, gzip: true, portable: true }, readdirSync(cwd));
} finally {
  rmSync(cwd, { recursive: true });
}
console.log(file);
