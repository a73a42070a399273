import { CheckError, messageOf } from '../util/errors';
import { LIMITS, formatMebibytes } from '../util/limits';
import { debug } from './debug';
import { timeoutSeconds } from './process';

/** Fetches one file over HTTP, with no credentials. */
export async function download(url: string): Promise<Buffer> {
  debug(['GET', url]);
  try {
    const response = await fetch(url, { signal: AbortSignal.timeout(timeoutSeconds() * 1000) });
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
      size += chunk.length;
      if (size > LIMITS.fileBytes)
        throw new Error(`it is larger than the limit of ${formatMebibytes(LIMITS.fileBytes)}`);
      chunks.push(chunk);
    }
    return Buffer.concat(chunks);
  } catch (error) {
    throw new CheckError(`could not download ${url}: ${messageOf((error as Error).cause ?? error)}`);
  }
}
