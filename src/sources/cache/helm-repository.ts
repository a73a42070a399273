import { randomUUID } from 'node:crypto';
import { withoutCredentials, withoutSlash } from '../../util/address';
import { CheckError } from '../../util/errors';
import { type JsonObject, asString, objectsIn } from '../../util/json';
import { lazy } from '../../util/memoize';
import { parseMap } from '../../yaml/documents';
import { parseYaml } from '../../yaml/parse';
import { exists, readText } from '../files';
import { fetchChart } from '../helm/fetch';
import { helmProgram } from '../helm/program';
import { complaintOf, outputOf, run } from '../process';
import { scratchFile, scratchFolder } from '../scratch';

/** A Helm repository whose index has been downloaded. */
export interface HelmRepository {
  pull(chart: string, version: string): Promise<string>;
  versions(chart: string): Promise<string[]>;
}

const usersRepositories = lazy(async (): Promise<JsonObject[]> => {
  const file = (await outputOf('could not run Helm', helmProgram(), ['env', 'HELM_REPOSITORY_CONFIG'])).trim();
  return exists(file) ? objectsIn(parseMap(readText(file), file).value.repositories) : [];
});

/**
 * Helm gets a list of this one repository, with the credentials that the user added for exactly this address. So no
 * other's credentials can be sent, the user's own list and index cache stay as they are, and the index loads once.
 */
export async function openHelmRepository(url: string): Promise<HelmRepository> {
  const name = randomUUID();
  const added = (await usersRepositories()).find((entry) => withoutSlash(asString(entry.url) ?? '') === url);
  const config = scratchFile('repositories.yaml', JSON.stringify({ repositories: [{ ...added, name, url }] }));
  const flags = [`--repository-config=${config}`, `--repository-cache=${scratchFolder()}`];
  const shown = withoutCredentials(url);

  // Helm gives the reason on stdout, and some versions exit with 0 all the same.
  const update = await run(helmProgram(), ['repo', 'update', ...flags]);
  const reason = /Unable to get an update.*\n\s*(.*)/.exec(update.stdout.toString())?.[1];
  if (reason !== undefined || update.code !== 0) {
    throw new CheckError(`could not read the index of ${shown}: ${reason ?? complaintOf(update)}`);
  }

  return {
    pull: (chart, version) =>
      fetchChart({ chart: `${name}/${chart}`, version, pullFlags: flags }).catch((error: unknown) => {
        if (!(error instanceof CheckError)) throw error;
        const reason = error.message
          .replace(/^.*?pulling it failed: /, '')
          .replace(/\.? \(try 'helm repo update'\)/, '');
        throw error.reworded(`could not pull ${chart} ${version} from ${shown}: ${reason.replaceAll(name, 'its')}`);
      }),
    async versions(chart) {
      const search = ['search', 'repo', '--versions', '--devel', '--output=json', ...flags, `${name}/${chart}`];
      const listing = await outputOf(`could not list the versions of ${chart}`, helmProgram(), search);
      const entries = objectsIn(parseYaml(listing, "Helm's list of versions"));
      const versions = entries.flatMap((entry) => (entry.name === `${name}/${chart}` && asString(entry.version)) || []);
      if (versions.length === 0) throw new CheckError(`${shown} has no chart ${chart}`);
      return versions;
    },
  };
}
