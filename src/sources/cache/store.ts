import { createHash, randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { NotGiven } from '../../util/errors';
import { debug } from '../debug';
import { onFile } from '../files';

export interface Entry {
  /** What it is, for people and as the key. It holds no credentials. */
  readonly name: string;
  /** Raised when `fetch` starts to verify more, so that what was stored without that check is fetched again. */
  readonly generation?: number;
  /** The source may give something else tomorrow, so the cache serves it only offline. */
  readonly moves: boolean;
  readonly fetch: () => Promise<Uint8Array>;
  /** Whether stored content is what the name says. One that is not counts as corrupt. */
  readonly isSound?: (content: Buffer) => boolean;
}

const DIGEST_LENGTH = 64;

function cacheFolder(): string {
  const { HERMES_CHECK_CACHE, XDG_CACHE_HOME } = process.env;
  return HERMES_CHECK_CACHE || join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'hermes-check');
}

/** An entry's content: from the cache where that is allowed and intact, else from its source. */
export async function throughCache(
  { name, generation, moves, fetch, isSound }: Entry,
  offline: boolean,
): Promise<Buffer> {
  const file = join(cacheFolder(), digestOf(generation ? `${name}\0${generation}` : name));
  const cached = (offline || !moves) && existsSync(file);
  const intact = cached ? readEntry(file, name) : undefined;
  if (intact && isSound?.(intact) !== false) return intact;
  if (offline) throw new NotGiven(`${name} is ${cached ? 'corrupt' : 'not'} in the cache, and this run is offline`);
  const content = Buffer.from(await fetch());
  writeEntry(file, Buffer.concat([Buffer.from(digestOf(name, content)), content]));
  return content;
}

function digestOf(name: string, content: Uint8Array = new Uint8Array()): string {
  return createHash('sha256').update(name).update(content).digest('hex');
}

function readEntry(file: string, name: string): Buffer | undefined {
  const stored = onFile(file, () => readFileSync(file));
  const content = stored.subarray(DIGEST_LENGTH);
  return stored.toString('latin1', 0, DIGEST_LENGTH) === digestOf(name, content) ? content : undefined;
}

/** A rename is atomic, so parallel runs see a whole entry or none. A cache that cannot be written costs only time. */
function writeEntry(file: string, stored: Uint8Array): void {
  const partial = `${file}.${randomUUID()}`;
  try {
    mkdirSync(cacheFolder(), { recursive: true, mode: 0o700 });
    writeFileSync(partial, stored);
    renameSync(partial, file);
  } catch {
    debug(['could not write to the cache at', cacheFolder()]);
    if (existsSync(partial)) rmSync(partial);
  }
}
