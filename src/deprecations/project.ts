import type { Project } from '../model/catalog';
import type { Entry, RegistryFile, WrittenEntry } from '../model/registry';
import { unique } from '../util/collections';

/** Later files add to earlier ones. Their entries, policy and signs replace those that are about the same thing. */
export function withRegistries(projects: readonly Project[], files: readonly RegistryFile[]): Project[] {
  const byName = new Map(projects.map((project) => [project.name, project]));
  for (const file of files) {
    const earlier = projectNamed([...byName.values()], file.project);
    byName.set(earlier?.name ?? file.project, overlaid(earlier, file));
  }
  return [...byName.values()];
}

export function projectNamed(projects: readonly Project[], name: string): Project | undefined {
  return projects.find((project) => project.name === name || project.recognise.aliases?.includes(name));
}

/** Every name that `--target` takes for a project. */
export function targetNamesOf({ name, recognise, components }: Project): string[] {
  return unique([name, ...(recognise.aliases ?? []), ...components.map((component) => component.name)]);
}

function overlaid(earlier: Project | undefined, file: RegistryFile): Project {
  const written = (file.deprecations ?? []).flatMap((entry) => entriesOf(entry, file));
  const kept = (earlier?.entries ?? []).flatMap((entry) => remainderOf(entry, written));
  return {
    name: earlier?.name ?? file.project,
    title: file.title ?? earlier?.title ?? file.project,
    recognise: { ...earlier?.recognise, ...file.recognise },
    components: file.components ?? earlier?.components ?? [],
    policy: file.policy ?? earlier?.policy,
    entries: [...kept, ...written.filter((entry) => !entry.withdrawn)],
  };
}

function entriesOf(entry: WrittenEntry, file: RegistryFile): (Entry & WrittenEntry)[] {
  return [entry.name].flat().map((name) => ({ source: file.source, ...entry, name }));
}

/** What is left of an entry once later ones have taken the kinds that they name. */
function remainderOf(entry: Entry, later: readonly Entry[]): Entry[] {
  const rivals = later.filter((other) => isSameSurface(entry, other));
  if (rivals.length === 0) return [entry];
  const kinds = entry.kinds?.filter((kind) => rivals.every((rival) => rival.kinds && !rival.kinds.includes(kind)));
  return kinds?.length ? [{ ...entry, kinds }] : [];
}

function isSameSurface(entry: Entry, later: Entry): boolean {
  const narrowedAlike = (['channel', 'equals', 'objectName', 'group', 'resources', 'metrics'] as const).every(
    (key) => later[key] === undefined || entry[key] === undefined || String(later[key]) === String(entry[key]),
  );
  return entry.surface === later.surface && entry.name === later.name && narrowedAlike;
}
