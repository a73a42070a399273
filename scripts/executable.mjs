// Writes release/hermes-check, the built bundle inside a copy of the Node that runs this script, and that Node's licence.
import { execFileSync } from 'node:child_process';
import {
  chmodSync,
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { inject } from 'postject';
import { ROOT } from './tools.mjs';

const EXECUTABLE = join(ROOT, 'release/hermes-check');
/** From the executable: in Node's own archives, and in Debian's packages. */
const NODE_LICENSES = ['../../LICENSE', '../../share/doc/nodejs/copyright'];

function refuse(why) {
  console.error(`${process.execPath} ${why}; run this script with an official build of Node`);
  process.exit(2);
}

function blobOfBundle() {
  const cwd = mkdtempSync(join(tmpdir(), 'hermes-check-executable-'));
  try {
    const bundle = readFileSync(join(ROOT, 'dist/hermes-check.js'), 'utf8');
    const config = { main: 'hermes-check.js', output: 'blob', disableExperimentalSEAWarning: true };
    writeFileSync(join(cwd, config.main), `${bundle}\nmodule.exports.main(process.argv.slice(2));\n`);
    writeFileSync(join(cwd, 'config.json'), JSON.stringify(config));
    execFileSync(process.execPath, ['--experimental-sea-config', 'config.json'], { cwd, stdio: 'pipe' });
    return readFileSync(join(cwd, config.output));
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

function codesign(...args) {
  if (process.platform === 'darwin') execFileSync('codesign', [...args, EXECUTABLE]);
}

if (String(process.config.variables.node_shared) === 'true') refuse('is only a launcher for a shared library');
const license = NODE_LICENSES.map((path) => join(process.execPath, path)).find(existsSync);
if (!license) refuse('has no licence beside it to pass on');

mkdirSync(join(ROOT, 'release'), { recursive: true });
copyFileSync(license, join(ROOT, 'release/NODE_LICENSE.txt'));
copyFileSync(process.execPath, EXECUTABLE);
chmodSync(EXECUTABLE, 0o755);
codesign('--remove-signature');
await inject(EXECUTABLE, 'NODE_SEA_BLOB', blobOfBundle(), {
  sentinelFuse: 'NODE_SEA_FUSE_fce680ab2cc467b6e072b8b5df1996b2',
  machoSegmentName: 'NODE_SEA',
});
codesign('--sign', '-');
console.log(EXECUTABLE);
