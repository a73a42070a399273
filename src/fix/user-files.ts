// The files that a fix may write.
import { dirname, isAbsolute, join } from 'node:path';
import { STDIN, exists, isInside, readBytes, realPathOf, repositoryOf, statOf } from '../sources/files';
import { identityOf } from '../sources/replace-files';
import { once } from '../util/memoize';
import { encoderOf } from '../yaml/splice';
import { decodeText } from '../yaml/text';
import { type Part, partsIn } from './places';

export interface UserFile {
  /** As a report names it. */
  readonly name: string;
  readonly path: string;
  readonly bytes: Buffer;
  readonly text: string;
  readonly parts: readonly Part[];
  readonly encode: (text: string) => Buffer;
}

export interface Locked {
  readonly why: string;
}

/** Gives the same object for all the names of one file. */
export type OpenFile = (name: string) => UserFile | Locked;

/** For files that the command line names. A link may not lead out of its own repository, or else its folder. */
export function namedFiles(): OpenFile {
  const opened = new Map<string, UserFile | Locked>();
  return (name) => {
    if (name === STDIN || !exists(name) || !statOf(name).isFile()) return { why: `${name} is not a file on this disk` };
    if (!isInside(repositoryOf(name) ?? dirname(name), name)) return { why: `${name} is a link that leads outside` };
    return once(opened, identityOf(name), () => read(name, name));
  };
}

export function filesOfRepo(root: string): OpenFile {
  const opened = new Map<string, UserFile | Locked>();
  return (name) => {
    const path = join(root, name);
    if (isAbsolute(name) || !isInside(root, path) || !exists(path)) return { why: `${name} is not in this repository` };
    if ((repositoryOf(realPathOf(path)) ?? root) !== root) return { why: `${name} belongs to a submodule` };
    return once(opened, identityOf(path), () => read(name, path));
  };
}

function read(name: string, path: string): UserFile | Locked {
  const bytes = readBytes(path);
  const [text, encode] = [decodeText(bytes), encoderOf(bytes)];
  if (!encode) return { why: `${name} is not valid UTF-8, so a rewrite would damage it` };
  if (/ENC\[|^\s*"?sops"?:/m.test(text) && /\bmac"?:/.test(text)) return { why: `${name} is encrypted` };
  // What helm-secrets hands over is a copy, which it deletes afterwards.
  if (name.endsWith('.dec')) return { why: `${name} is the decrypted copy of an encrypted file` };
  return { name, path, bytes, text, encode, parts: partsIn(text, name) };
}
