import { resolve } from 'node:path';
import { isOnThisMachine, withoutCredentials } from '../../util/address';
import { CheckError, expectedOnly } from '../../util/errors';
import { exportRevision, git } from '../git';
import { scratchFolder } from '../scratch';

/** The server answered, and has no such branch or tag. */
class RevisionNotFound extends CheckError {}

/** A repo may name a server. Only the user, through a mirror, may name a folder. */
export function gitAddress(url: string, mirror: string | undefined): string {
  if (mirror !== undefined && isOnThisMachine(mirror)) return mirror.startsWith('.') ? resolve(mirror) : mirror;
  const address = mirror ?? url;
  if (/^(?:(?:https?|ssh|git):\/\/(?:[^/]*@)?[\w[]|\w[\w.-]*@\w[\w.-]*:(?!:))/.test(address)) return address;
  throw new CheckError(`${withoutCredentials(address)} is not the address of a git server, so it is not read`);
}

async function emptyRepository(): Promise<string> {
  const folder = scratchFolder();
  await git('could not run git', folder, ['init', '--quiet', '--bare', '--template=']);
  return folder;
}

export async function remoteTags(address: string): Promise<string[]> {
  const doing = `could not list the tags of ${withoutCredentials(address)}`;
  const listing = await git(doing, await emptyRepository(), ['ls-remote', '--tags', '--refs', '--', address]);
  return [...listing.toString().matchAll(/\trefs\/tags\/(.+)/g)].map(([, tag = '']) => tag);
}

/** One revision without its history, as a line with its commit and then a git pack. */
export async function fetchRevision(address: string, revision: string): Promise<Buffer> {
  if (!/^\w[\w./+@-]*$/.test(revision)) throw new CheckError(`${revision} is no git revision`);
  const doing = `could not fetch ${revision} from ${withoutCredentials(address)}`;
  const repo = await emptyRepository();
  const fetch = (...args: string[]): Promise<Buffer> =>
    git(doing, repo, ['fetch', '--quiet', '--no-tags', '--no-recurse-submodules', ...args]).catch((error: unknown) => {
      const { message } = expectedOnly(error);
      throw message.includes("couldn't find remote ref") ? new RevisionNotFound(message) : error;
    });

  // A server gives a commit only by its full name.
  const abbreviated = /^[\da-f]{7,39}$/.test(revision);
  if (abbreviated) await fetch('--', address, '+refs/*:refs/fetched/*');
  else await fetch('--depth=1', '--', address, `${revision}:refs/fetched`);
  const commit = await git(doing, repo, [
    'rev-parse',
    '--verify',
    `${abbreviated ? revision : 'refs/fetched'}^{commit}`,
  ]);
  const objects = await git(doing, repo, ['rev-list', '--objects', '--max-count=1', commit.toString().trim()]);
  return Buffer.concat([commit, await git(doing, repo, ['pack-objects', '--quiet', '--stdout'], { input: objects })]);
}

/** Writes out what `fetchRevision` gave. */
export async function unpackRevision(fetched: Buffer): Promise<string> {
  const end = fetched.indexOf('\n');
  const repo = await emptyRepository();
  await git('could not unpack a revision', repo, ['index-pack', '--stdin'], { input: fetched.subarray(end + 1) });
  return exportRevision(repo, fetched.toString('latin1', 0, end));
}
