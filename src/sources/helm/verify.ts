// Helm takes whatever archive a repository serves. A verdict on another chart than the one that was named is worthless.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { textOf } from '../../declarations/fields';
import { withoutCredentials } from '../../util/address';
import { CheckError } from '../../util/errors';
import { type JsonObject, objectsIn, stringsIn } from '../../util/json';
import { valueAt } from '../../util/path';
import { isInRange, newestFirst } from '../../util/version-range';
import { parseYaml } from '../../yaml/parse';
import { onFile, readBytes } from '../files';
import { loadChart } from './chart-files';

/** Refuses an archive that is not what the index lists for the version or range that was asked for. */
export function verifyAgainstIndex(archive: string, indexFile: string, name: string, range: string): void {
  const entries = entriesOf(indexFile, name);
  const file = basename(archive);
  const atAddress = entries.filter(({ urls }) =>
    stringsIn(urls).some((url) => basename(withoutCredentials(url)) === file),
  );
  const versions = (atAddress.length > 0 ? atAddress : entries).flatMap(({ version }) => textOf(version) ?? []);
  const expected = versions.includes(range) ? range : newestFirst(versions).find((each) => isInRange(each, range));
  verifyVersion(archive, expected ?? range);

  const digests = entries
    .filter(({ version }) => textOf(version) === expected)
    .flatMap(({ digest }) => /^(?:sha256:)?([\da-f]{64})$/.exec(textOf(digest)?.toLowerCase() ?? '')?.[1] ?? []);
  const served = createHash('sha256').update(readBytes(archive)).digest('hex');
  if (digests.length === 0 || digests.includes(served)) return;
  throw new CheckError(
    `the repository serves another archive for ${name} ${expected} than its index lists: the digest is ${served.slice(0, 12)}, not ${digests[0]?.slice(0, 12)}`,
  );
}

export function verifyVersion(archive: string, range: string): void {
  const { name, version } = loadChart(archive);
  if (version === range || isInRange(version, range)) return;
  throw new CheckError(`the repository serves ${name} ${version} where ${range} was asked for`);
}

/** An index can take seconds to parse, so only the chart's own block is, where the index is laid out as Helm writes it. */
function entriesOf(indexFile: string, name: string): JsonObject[] {
  const index = onFile(indexFile, () => readFileSync(indexFile, 'utf8'));
  const start = index.indexOf(`\n  ${name}:\n  - `);
  const [block] = start < 0 ? [] : index.slice(start).split(/(?<=.|\n)\n(?= {0,2}[^\s-])/, 1);
  return objectsIn(valueAt(parseYaml(block ? `entries:${block}` : index, 'index.yaml'), ['entries', name]));
}
