import type { DeprecationCatalog, VersionPin } from '../model/catalog';
import { CheckError } from '../util/errors';
import { lazy } from '../util/memoize';
import { didYouMean } from '../util/suggest';
import { builtInProjects } from './built-in';
import { parseRegistry } from './load';
import { targetNamesOf, withRegistries } from './project';
import { isVersion } from './versions';

/** The project whose version the cluster gives. */
export const KUBERNETES = 'kubernetes';

const KUBERNETES_NAMES = [KUBERNETES, 'k8s'];

interface KnowledgeInput {
  /** The user's registry files, which add to the built-in entries or override them. */
  readonly registryFiles?: readonly { file: string; text: string }[];
  readonly versions?: ReadonlyMap<string, string>;
  readonly today: string;
}

export function knowledgeOf({ registryFiles = [], versions = new Map(), today }: KnowledgeInput): DeprecationCatalog {
  for (const [name, version] of versions) {
    if (!isVersion(version)) throw new CheckError(`"${version}" is not a version of ${name}, such as 1.2.3`);
    // `135` would pass for a version far ahead, and `1` for one before every removal.
    if (KUBERNETES_NAMES.includes(name) && !/^v?1\.\d+(?:\.\d+)?(?:[-+][\w.+-]*)?$/.test(version))
      throw new CheckError(`"${version}" is not a Kubernetes version such as 1.34.3`);
  }
  const userFiles = registryFiles.map(({ file, text }) => parseRegistry(text, file));
  return { projects: lazy(() => withRegistries(builtInProjects(), userFiles)), userFiles, versions, pins: [], today };
}

export function withPins(catalog: DeprecationCatalog, pins: readonly VersionPin[]): DeprecationCatalog {
  return { ...catalog, pins: [...catalog.pins, ...pins] };
}

/** A misspelt target would leave its component's version unknown, and an error would pass as a warning. */
export function assertTargetsKnown({ projects }: DeprecationCatalog, targets: readonly [string, string][] = []): void {
  const known = projects().flatMap(targetNamesOf);
  const unknown = targets.map(([name]) => name).find((name) => !known.includes(name));
  if (unknown === undefined) return;
  throw new CheckError(
    `no registry file knows the target ${unknown}${didYouMean(unknown, known) || '; see `registry list`'}`,
  );
}
