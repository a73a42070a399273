import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

const made = [];

/** A folder that is removed after the test file, holding `files`: text or bytes as they are, anything else as JSON. */
export function temporaryFolder(files = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'hc-test-')));
  made.push(folder);
  writeFiles(folder, files);
  return folder;
}

export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    const raw = typeof content === 'string' || content instanceof Uint8Array;
    writeFileSync(join(folder, name), raw ? content : JSON.stringify(content, null, 2));
  }
}

export function temporaryChart(files, { name = 'shop', version = '1.0.0' } = {}) {
  return temporaryFolder({ 'Chart.yaml': { apiVersion: 'v2', name, version }, ...files });
}

export function removeTemporaryFolders() {
  for (const folder of made.splice(0)) rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
}
