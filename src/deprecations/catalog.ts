import type { RegistryFile } from '../model/registry';
import { CheckError } from '../util/errors';
import type { Location } from '../util/location';
import { lazy } from '../util/memoize';
import { didYouMean } from '../util/suggest';
import { builtInProjects } from './built-in';
import { parseRegistry } from './load';
import { type Project, targetNamesOf, withRegistries } from './project';
import { isVersion } from './versions';

/** The project whose version the cluster gives. */
export const KUBERNETES = 'kubernetes';

/** A version of a project or a component that the input itself states. */
export interface VersionPin {
  readonly name: string;
  /** A release channel follows a `+`: `1.2.0+experimental`. */
  readonly version: string;
  readonly location?: Location;
  /** It is only known to be `version` or later, and perhaps to come before another. */
  readonly orLater?: { readonly before?: string };
}

/** What is known about deprecations, and the versions and date to judge them by. */
export interface Knowledge {
  readonly projects: () => readonly Project[];
  /** The user's own files, which have the last word over one that a chart carries. */
  readonly userFiles: readonly RegistryFile[];
  /** Versions by project or component name, from `--target`. They beat `pins`. */
  readonly versions: ReadonlyMap<string, string>;
  readonly pins: readonly VersionPin[];
  /** `2026-07-28`. */
  readonly today: string;
}

interface KnowledgeInput {
  /** The user's registry files, which add to the built-in entries or override them. */
  readonly registryFiles?: readonly { file: string; text: string }[];
  readonly versions?: ReadonlyMap<string, string>;
  readonly today: string;
}

export function knowledgeOf({ registryFiles = [], versions = new Map(), today }: KnowledgeInput): Knowledge {
  for (const [name, version] of versions) {
    if (!isVersion(version)) throw new CheckError(`"${version}" is not a version of ${name}, such as 1.2.3`);
  }
  const userFiles = registryFiles.map(({ file, text }) => parseRegistry(text, file));
  return { projects: lazy(() => withRegistries(builtInProjects(), userFiles)), userFiles, versions, pins: [], today };
}

export function withPins(knowledge: Knowledge, pins: readonly VersionPin[]): Knowledge {
  return { ...knowledge, pins: [...knowledge.pins, ...pins] };
}

/** A misspelt target would leave its component's version unknown, and an error would pass as a warning. */
export function assertTargetsKnown({ projects }: Knowledge, targets: readonly [string, string][] = []): void {
  const known = projects().flatMap(targetNamesOf);
  const unknown = targets.map(([name]) => name).find((name) => !known.includes(name));
  if (unknown === undefined) return;
  throw new CheckError(
    `no registry file knows the target ${unknown}${didYouMean(unknown, known) || '; see `registry list`'}`,
  );
}
