import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';

const PACKAGE_FOLDER = /^.*[\\/]node_modules[\\/](?:@[^\\/]+[\\/])?[^\\/]+/;
const NOTICE_FILE = /^(?:licen[cs]e|copying|notice)/i;

/** The licence texts of the packages that the given files belong to. */
export function licensesOf(files) {
  const folders = new Set(files.flatMap((file) => PACKAGE_FOLDER.exec(file) ?? []));
  const notices = [...new Set([...folders].map(noticeOf))].sort();
  return `${['hermes-check bundles these packages.', ...notices].join(`\n\n${'-'.repeat(80)}\n\n`)}\n`;
}

function noticeOf(folder) {
  const read = (name) => readFileSync(join(folder, name), 'utf8').trim();
  const { name, version, license, author } = JSON.parse(read('package.json'));
  const texts = readdirSync(folder)
    .filter((file) => NOTICE_FILE.test(file))
    .map(read);
  const credit = `The package has no licence file. Its author: ${author?.name ?? author ?? 'not named'}.`;
  return [`${name} ${version} (${license})`, ...(texts.length > 0 ? texts : [credit])].join('\n\n');
}
