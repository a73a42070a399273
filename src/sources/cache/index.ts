import { basename, dirname } from 'node:path';
import { type RemoteChart, isExactVersion } from '../../model/remote-chart';
import { hideUrlCredentials } from '../../model/secrets';
import { type Mirrors, mirrorOf, repositoryId, withoutCredentials, withoutSlash } from '../../util/address';
import { CheckError } from '../../util/errors';
import { once } from '../../util/memoize';
import { download } from '../download';
import { readBytes } from '../files';
import { loadChart, writeChart } from '../helm/chart-files';
import { scratchFile } from '../scratch';
import type { Place, Tree } from '../tree';
import { fetchRevision, gitAddress, remoteTags, unpackRevision } from './git-remote';
import { type HelmRepository, openHelmRepository } from './helm-repository';
import { ociVersions, pullOci } from './oci';
import { type Entry, throughCache } from './store';

export interface SourceOptions {
  /** Only the cache is read. */
  readonly offline?: boolean;
  readonly mirrors?: Mirrors;
}

/** Everything that a repo names elsewhere: through mirrors and the cache, and each thing once a run. */
export class Sources {
  readonly #trees = new Map<string, Promise<Tree>>();
  readonly #lists = new Map<string, Promise<string[]>>();
  readonly #helmRepositories = new Map<string, Promise<HelmRepository>>();

  constructor(readonly options: SourceOptions = {}) {}

  /** The chart, unpacked. */
  async chart(chart: RemoteChart): Promise<Tree> {
    const { version, reference, insecure } = chart;
    const address = this.#chartAddress(chart);
    const pull = async (): Promise<string> => {
      if (!address.startsWith('oci://')) return (await this.#helmRepository(address)).pull(basename(address), version);
      return reference ? pullOci(address + reference, undefined, insecure) : pullOci(address, version, insecure);
    };
    const entry = {
      name: `chart ${withoutCredentials(address)}${reference ?? ` ${version}`}`,
      moves: reference ? !reference.startsWith('@') : !isExactVersion(version),
      fetch: async () => intactChart(await pull()),
    };
    return this.#tree(entry, `${chart.name}-${version}`, (bytes) =>
      writeChart(loadChart(scratchFile('chart.tgz', bytes))),
    );
  }

  /** A chart's versions, in no order. Those up to `floor` may be left out. */
  async versions(chart: RemoteChart, floor: string): Promise<string[]> {
    const address = this.#chartAddress(chart);
    const name = `the list of versions of ${withoutCredentials(address)}`;
    if (address.startsWith('oci://')) {
      return this.#list(`${name} after ${floor}`, () => ociVersions(address, floor, chart.insecure));
    }
    return this.#list(name, async () => (await this.#helmRepository(address)).versions(basename(address)));
  }

  /** A git repository's files at a branch, a tag or a commit. */
  async revision(url: string, revision: string): Promise<Tree> {
    const address = gitAddress(url, this.mirrorOf(url));
    const entry = {
      name: `revision ${revision} of ${withoutCredentials(address)}`,
      moves: !/^[\da-f]{40,}$/.test(revision),
      fetch: () => fetchRevision(address, revision),
    };
    return this.#tree(entry, `${repositoryId(withoutCredentials(url))}@${revision}`, unpackRevision);
  }

  async tags(url: string): Promise<string[]> {
    const address = gitAddress(url, this.mirrorOf(url));
    return this.#list(`the list of tags of ${withoutCredentials(address)}`, () => remoteTags(address));
  }

  /** One file from a web server. */
  async file(url: string): Promise<Place> {
    const address = this.mirrorOf(url) ?? url;
    const entry = { name: hideUrlCredentials(address), moves: true, fetch: () => download(address) };
    const tree = await this.#tree(entry, repositoryId(withoutCredentials(url)), (bytes) =>
      scratchFile('file.yaml', bytes),
    );
    return { tree, path: tree.root };
  }

  mirrorOf(address: string): string | undefined {
    return mirrorOf(address, this.options.mirrors ?? {});
  }

  #chartAddress({ repository, name }: RemoteChart): string {
    if (!/^\w[\w./-]*$/.test(name) || name.includes('..')) throw new CheckError(`${name} is not the name of a chart`);
    const written = `${withoutSlash(repository)}/${name}`;
    const address = this.mirrorOf(written) ?? written;
    // Any other scheme would run one of Helm's plugins, or read this machine's files.
    if (/^(?:https?|oci):\/\//.test(address)) return address;
    throw new CheckError(`${withoutCredentials(repository)} is not an HTTP or OCI repository, so it is not read`);
  }

  #helmRepository(chartAddress: string): Promise<HelmRepository> {
    const url = dirname(chartAddress);
    return once(this.#helmRepositories, url, () => openHelmRepository(url));
  }

  #tree(entry: Entry, label: string, unpack: (bytes: Buffer) => string | Promise<string>): Promise<Tree> {
    return once(this.#trees, entry.name, async () => ({ root: await unpack(await this.#read(entry)), label }));
  }

  #list(name: string, list: () => Promise<string[]>): Promise<string[]> {
    const entry = { name, moves: true, fetch: async () => Buffer.from((await list()).join('\n')) };
    return once(this.#lists, name, async () => (await this.#read(entry)).toString().split('\n').filter(Boolean));
  }

  #read(entry: Entry): Promise<Buffer> {
    return throughCache(entry, this.options.offline ?? false).catch((error: unknown) => {
      throw error instanceof CheckError ? error.reworded(hideUrlCredentials(error.message)) : error;
    });
  }
}

/** Half a download must not reach the cache. */
function intactChart(archive: string): Uint8Array {
  loadChart(archive);
  return readBytes(archive);
}
