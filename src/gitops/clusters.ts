// Which cluster an entry point stands for. A repo need not say, but no cluster holds one object twice.
import { declaresDeployable } from '../declarations/kinds';
import { type Declared, type Deployable, isEntryObject, lineageOf } from './deployable';

/** The cluster of releases that no entry point leads to. */
const UNREACHED = 'unreached';

/** `prod` for anything below `clusters/prod`; else empty. */
export function clusterNamedBy(folder: string): string {
  return /(?:^|\/)clusters\/([^/]+)/.exec(folder)?.[1] ?? '';
}

/** An entry point with the name of its cluster. One that is named in `apart` is a cluster of its own, called by its path. */
export function inCluster(entry: Deployable, apart: ReadonlySet<string>, unreached: boolean): Deployable {
  const own = apart.has(entry.name) ? entry.name.replace(/\/flux-system$|\.\w+ml$/, '') : clusterNamedBy(entry.name);
  const isStray = unreached && (entry.content.objects?.some(declaresDeployable) ?? false);
  return { ...entry, unreached, cluster: [isStray ? UNREACHED : '', own].filter(Boolean).join('/') };
}

/** The names of two entry points, or files of one folder, that declare the same object and so cannot share a cluster. */
export function rivalEntries(one: Declared, other: Declared): string[] {
  // A bootstrap script applies a copy of what the controller then takes over.
  if (isEntryObject(one) !== isEntryObject(other)) return [];
  const [a, b] = [startOf(one), startOf(other)];
  if (a.entry !== b.entry) return [a.entry, b.entry];
  return a.file === b.file || clusterNamedBy(a.entry) ? [] : [a.file, b.file];
}

/** The entry point from which an object was reached, and the file of it where the way began. */
function startOf({ parent, declaration }: Declared): { entry: string; file: string } {
  const [entry = parent, first] = lineageOf(parent);
  return { entry: entry.name, file: (first?.declaration ?? declaration).origin?.file ?? entry.name };
}
