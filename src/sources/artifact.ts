import { createHash } from 'node:crypto';
import { gunzipSync } from 'node:zlib';
import { UnpackSync } from 'tar/unpack';
import { CheckError, messageOf } from '../util/errors';
import { LIMITS, formatMebibytes } from '../util/limits';
import { download } from './download';
import { scratchFolder } from './scratch';

const MOST_FILES = 200_000;

/** Downloads a `.tar.gz`, checks it against `digest` (`sha256:...`) and gives the folder that holds its files. */
export async function fetchArtifact(url: string, digest: string): Promise<string> {
  const [, algorithm, expected] = /^(sha(?:256|384|512)):([\da-f]+)$/.exec(digest) ?? [];
  if (!algorithm) throw new CheckError(`the artifact's digest "${digest}" is not SHA-256, SHA-384 or SHA-512`);
  if (!/^https?:\/\//.test(url)) throw new CheckError(`the artifact's address "${url}" is not HTTP`);
  const archive = await download(url);
  if (createHash(algorithm).update(archive).digest('hex') !== expected) {
    throw new CheckError(`the artifact at ${url} does not have the digest ${digest}`);
  }
  try {
    return unpack(gunzipSync(archive, { maxOutputLength: LIMITS.programOutputBytes }));
  } catch (error) {
    const tooLarge = `it is larger than the limit of ${formatMebibytes(LIMITS.programOutputBytes)}`;
    throw new CheckError(`could not unpack ${url}: ${error instanceof RangeError ? tooLarge : messageOf(error)}`);
  }
}

/** Only files and folders are written, so nothing can lead out through a link. In strict mode `..` is an error. */
function unpack(tar: Buffer): string {
  // The library would inflate a second layer, past the limit.
  if (tar.toString('latin1', 257, 262) !== 'ustar') throw new Error('it is not a tar archive');
  const cwd = scratchFolder();
  let count = 0;
  new UnpackSync({
    cwd,
    strict: true,
    preserveOwner: false,
    filter(_path, entry) {
      if (++count > MOST_FILES) throw new Error(`it has more than the limit of ${MOST_FILES} files`);
      return 'type' in entry && (entry.type === 'File' || entry.type === 'Directory');
    },
  }).end(tar);
  return cwd;
}
