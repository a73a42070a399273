import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { hideUrlCredentials } from '../../model/secrets';
import { withoutCredentials } from '../../util/address';
import { CheckError } from '../../util/errors';
import { asString, objectsIn } from '../../util/json';
import { once } from '../../util/memoize';
import { parseYaml } from '../../yaml/parse';
import { complaintOf, outputOf, run } from '../process';
import { scratchFile, scratchFolder } from '../scratch';
import { repositoryEntry, repositoryFlagsIn } from './logins';
import { helmPaths, helmProgram } from './program';
import { type PullOptions, helmPull } from './pull';
import { verifyAgainstIndex } from './verify';

/** A Helm repository whose index has been downloaded. */
export interface HelmRepository {
  pull(chart: string, version: string | undefined): Promise<string>;
  versions(chart: string): Promise<string[]>;
}

/** The Helm repositories of one run, so that each index is downloaded once. */
export class HelmRepositories {
  readonly #opened = new Map<string, Promise<HelmRepository>>();

  open(url: string, flags: readonly string[] = []): Promise<HelmRepository> {
    return once(this.#opened, JSON.stringify([url, flags]), () => openRepository(url, flags));
  }
}

/** Pulls `repository/chart` from one that the user added, by the index that `helm upgrade` would go by. */
export async function pullFromAdded(reference: string, { version, flags = [], env }: PullOptions): Promise<string> {
  const [archive, { repositoryCache }] = await Promise.all([
    helmPull(
      reference,
      { version, flags, env },
      (why) => `${reference} is no file or folder, and pulling it failed: ${why}`,
    ),
    helmPaths(),
  ]);
  const [repository, ...name] = reference.split('/');
  const cache = asString(repositoryFlagsIn(flags)['repository-cache']) ?? env?.HELM_REPOSITORY_CACHE ?? repositoryCache;
  verifyAgainstIndex(archive, join(cache, `${repository}-index.yaml`), name.join('/'), rangeOf(version, flags));
  return archive;
}

/** The versions that Helm chooses among. */
function rangeOf(version: string | undefined, flags: readonly string[]): string {
  return version || (repositoryFlagsIn(flags).devel ? '>0.0.0-0' : '*');
}

/**
 * Helm gets a list of this one repository, with the credentials that the user gave for exactly this address. So no
 * other's credentials can be sent, and the user's own list and index cache stay as they are.
 */
async function openRepository(url: string, pullFlags: readonly string[]): Promise<HelmRepository> {
  const [name, cache, shown] = [randomUUID(), scratchFolder(), withoutCredentials(url)];
  const entry = { ...(await repositoryEntry(url, pullFlags)), name };
  const config = scratchFile('repositories.yaml', JSON.stringify({ repositories: [entry] }));
  const flags = [`--repository-config=${config}`, `--repository-cache=${cache}`];

  // Helm gives the reason on stdout, and some versions exit with 0 all the same.
  const update = await run(helmProgram(), ['repo', 'update', ...flags]);
  const reason = /Unable to get an update.*\n\s*(.*)/.exec(update.stdout.toString())?.[1];
  if (reason !== undefined || update.code !== 0) {
    throw new CheckError(hideUrlCredentials(`could not read the index of ${shown}: ${reason ?? complaintOf(update)}`));
  }

  return {
    async pull(chart, version) {
      const archive = await helmPull(`${name}/${chart}`, { version, flags: [...pullFlags, ...flags] }, (complaint) => {
        const why = complaint.replace(/\.? \(try 'helm repo update'\)/, '').replaceAll(name, 'its');
        return `could not pull ${[chart, version].filter(Boolean).join(' ')} from ${shown}: ${why}`;
      });
      verifyAgainstIndex(archive, join(cache, `${name}-index.yaml`), chart, rangeOf(version, pullFlags));
      return archive;
    },
    async versions(chart) {
      const search = ['search', 'repo', '--versions', '--devel', '--output=json', ...flags, `${name}/${chart}`];
      const listing = await outputOf(`could not list the versions of ${chart}`, helmProgram(), search);
      const entries = objectsIn(parseYaml(listing, "Helm's list of versions"));
      const versions = entries.flatMap((each) => (each.name === `${name}/${chart}` && asString(each.version)) || []);
      if (versions.length === 0) throw new CheckError(`${shown} has no chart ${chart}`);
      return versions;
    },
  };
}
