// The user's own Helm logins. A Secret that a repo or a cluster holds for a source is never used.
import { parseArgs } from 'node:util';
import { textOf } from '../../declarations/fields';
import type { RemoteChart } from '../../model/remote-chart';
import { withoutCredentials, withoutSlash } from '../../util/address';
import { type CheckError, FetchFailed } from '../../util/errors';
import { type JsonObject, asString, objectsIn } from '../../util/json';
import { parseMap } from '../../yaml/documents';
import { exists, readText } from '../files';
import { helmPaths } from './program';

const TEXT = { type: 'string' } as const;
const SWITCH = { type: 'boolean' } as const;

/** What the flags of `helm pull` say about repositories. */
export function repositoryFlagsIn(args: readonly string[]): JsonObject {
  const options = {
    ...{ username: TEXT, password: TEXT, 'ca-file': TEXT, 'cert-file': TEXT, 'key-file': TEXT },
    ...{ 'insecure-skip-tls-verify': SWITCH, 'pass-credentials': SWITCH, devel: SWITCH },
    ...{ 'repository-config': TEXT, 'repository-cache': TEXT },
  };
  return parseArgs({ args: [...args], options, strict: false }).values;
}

/** The user's entry from `helm repo add` for exactly this address. */
export async function addedRepository(url: string, flags: readonly string[] = []): Promise<JsonObject | undefined> {
  const file = asString(repositoryFlagsIn(flags)['repository-config']) ?? (await helmPaths()).repositoryConfig;
  const added = exists(file) ? objectsIn(parseMap(readText(file), file).value.repositories) : [];
  return added.find((entry) => withoutSlash(asString(entry.url) ?? '') === withoutSlash(url));
}

/** A repository's entry in Helm's list: what the user added for it, and over that what the flags give. */
export async function repositoryEntry(url: string, flags: readonly string[]): Promise<JsonObject> {
  const given = repositoryFlagsIn(flags);
  const fields = Object.entries({
    username: given.username,
    password: given.password,
    caFile: given['ca-file'],
    certFile: given['cert-file'],
    keyFile: given['key-file'],
    insecure_skip_tls_verify: given['insecure-skip-tls-verify'],
    pass_credentials_all: given['pass-credentials'],
  });
  return { ...(await addedRepository(url, flags)), ...Object.fromEntries(fields.filter(([, value]) => value)), url };
}

/** A repository turned the request away for want of a login. */
export class LoginMissing extends FetchFailed {}

const REFUSED = /\b40[13]\b(?! ?[./])|unauthorized|denied|credential not found/i;
const NOT_FOUND = /\b404\b/;

/** A failure to read a chart's repository, with the login that is missing where one is. Some servers hide behind a 404. */
export async function withLoginAdvice(
  failure: CheckError,
  repository: string,
  { login }: RemoteChart,
): Promise<CheckError> {
  if (!REFUSED.test(failure.message) && !(login && NOT_FOUND.test(failure.message))) return failure;
  const secret = login ? `The cluster signs in with ${login}, which is not read. ` : '';
  return new LoginMissing(`${failure.message.replace(/\.$/, '')}. ${secret}${await adviceFor(repository)}`);
}

async function adviceFor(repository: string): Promise<string> {
  const url = withoutCredentials(repository);
  const host = /^oci:\/\/([^/]+)/.exec(url)?.[1];
  if (host) return `Helm has no login here that ${host} accepts: run "helm registry login ${host}"`;
  const added = await addedRepository(repository);
  const command = (name: string): string => `"helm repo add ${name} ${url} --username USER --password-stdin"`;
  return added?.username
    ? `Helm's login for ${url} did not help: renew it with ${command(`--force-update ${textOf(added.name)}`)}`
    : `Helm has no login here for ${url}: run ${command('NAME')}`;
}
