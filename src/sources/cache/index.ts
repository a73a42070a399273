import { basename, dirname } from 'node:path';
import { compilePattern } from '../../kubernetes/crd/pattern';
import type { Chart } from '../../model/chart';
import type { RemoteChart } from '../../model/remote-chart';
import { hideUrlCredentials } from '../../model/secrets';
import { type Mirrors, mirrorOf, repositoryId, withoutCredentials, withoutSlash } from '../../util/address';
import { CheckError, FetchFailed, expectedOnly } from '../../util/errors';
import { memoize, once } from '../../util/memoize';
import { floorOf, isExactVersion, isInRange, newestIn } from '../../util/version-range';
import { download } from '../download';
import { readBytes } from '../files';
import { loadChart, writeChart } from '../helm/chart-files';
import { fetchChart } from '../helm/fetch';
import { withLoginAdvice } from '../helm/logins';
import { HelmRepositories } from '../helm/repository';
import { scratchFile } from '../scratch';
import type { Place, Tree } from '../tree';
import { fetchRevision, gitAddress, remoteTags, unpackRevision } from './git-remote';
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
  readonly #repositories = new HelmRepositories();

  constructor(readonly options: SourceOptions = {}) {}

  /** The chart, unpacked. */
  async chart(chart: RemoteChart): Promise<Tree> {
    const { version, reference, tagFilter } = chart;
    if (tagFilter)
      return this.chart({
        ...chart,
        version: newestIn(await this.versions(chart, floorOf(version)), version),
        tagFilter: undefined,
      });
    const address = this.#chartAddress(chart);
    const isPinned = !reference && isExactVersion(version);
    const entry = {
      name: `chart ${withoutCredentials(address)}${reference ?? ` ${version}`}`,
      // The first generation was not held against the digest in its repository's index.
      generation: address.startsWith('oci://') ? undefined : 2,
      moves: !isPinned && !reference?.startsWith('@'),
      fetch: async () => intactChart(await this.#signedIn(chart, this.#pull(address, chart))),
      isSound: (bytes: Buffer) => !isPinned || isInRange(unpacked(bytes).version, version),
    };
    return this.#tree(entry, `${chart.name}-${version}`, (bytes) => writeChart(unpacked(bytes)));
  }

  /** A chart's versions, in no order. Those up to `floor` may be left out. */
  async versions(chart: RemoteChart, floor: string): Promise<string[]> {
    const address = this.#chartAddress(chart);
    const isOci = address.startsWith('oci://');
    const list = async (): Promise<string[]> =>
      isOci
        ? ociVersions(address, floor, chart.insecure)
        : (await this.#repositories.open(dirname(address))).versions(basename(address));
    const name = `the list of versions of ${withoutCredentials(address)}${isOci ? ` after ${floor}` : ''}`;
    return withTagFilter(await this.#list(name, () => this.#signedIn(chart, list())), chart);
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
    const whose = address === written ? '' : 'the mirror of ';
    throw new CheckError(
      `${whose}${withoutCredentials(repository)} is not an HTTP or OCI repository, so it is not read`,
    );
  }

  #pull(address: string, { version, reference, insecure }: RemoteChart): Promise<string> {
    if (address.startsWith('oci://'))
      return pullOci(address + (reference ?? ''), reference ? undefined : version, insecure);
    return fetchChart({ repo: dirname(address), chart: basename(address), version }, this.#repositories);
  }

  /** Names the login that is missing, when a request for a chart is turned away. */
  #signedIn<Answer>(chart: RemoteChart, request: Promise<Answer>): Promise<Answer> {
    return request.catch(async (error: unknown) => {
      throw await withLoginAdvice(expectedOnly(error), dirname(this.#chartAddress(chart)), chart);
    });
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
      const failure = expectedOnly(error);
      const message = hideUrlCredentials(failure.message);
      // A server's answer that it has no such thing is of a class of its own.
      throw failure.constructor === CheckError ? new FetchFailed(message) : failure.reworded(message);
    });
  }
}

/** Half a download must not reach the cache. */
function intactChart(archive: string): Uint8Array {
  loadChart(archive);
  return readBytes(archive);
}

const unpacked = memoize((archive: Buffer): Chart => loadChart(scratchFile('chart.tgz', archive)));

/** The filter sees a version as its tag, which has `_` for `+`. */
function withTagFilter(versions: string[], { tagFilter }: RemoteChart): string[] {
  if (!tagFilter) return versions;
  const pattern = compilePattern(tagFilter);
  if (!pattern) throw new CheckError(`the semverFilter ${tagFilter} is no regular expression`);
  return versions.filter((version) => pattern.matcher(version.replace('+', '_')).find());
}
