import { join } from 'node:path';
import { chartSignOf } from '../../deprecations/charts';
import { parseRegistry } from '../../deprecations/load';
import { projectNamed, withRegistries } from '../../deprecations/project';
import type { DeprecationCatalog, Project } from '../../model/catalog';
import { CHART_REGISTRY_FILE } from '../../model/registry';
import { readText } from '../../sources/files';
import { CheckError } from '../../util/errors';
import { asString } from '../../util/json';
import { didYouMean } from '../../util/suggest';
import { parseMap } from '../../yaml/documents';
import { chartFoldersOf } from './contents';
import { type Layout, type ProjectTree, filesOf } from './layout';

interface Signs {
  readonly tree: ProjectTree;
  readonly layout: Layout;
  readonly remotes: readonly string[];
  /** The project, when the user names it. */
  readonly name?: string;
}

/** The registry's project that a repository holds: the one named, the one that it carries a file for, or one that it resembles. */
export function identifyProject(
  catalog: DeprecationCatalog,
  { tree, layout, remotes, name }: Signs,
): Project | undefined {
  const read = (path: string): string => readText(join(tree.root, path));
  const folders = chartFoldersOf(tree, layout);
  const carried = tree.paths
    .filter((path) => ['.', ...folders].some((folder) => join(folder, CHART_REGISTRY_FILE) === join(path)))
    .map((path) => parseRegistry(read(path), path));
  const projects = withRegistries(catalog.projects(), [...carried, ...catalog.userFiles]);
  if (name !== undefined) return namedProject(projects, name);

  const candidates = projects.filter(({ policy }) => policy);
  const module = tree.paths.includes('go.mod')
    ? /^module +(\S+?)(?:\/v\d+)?\s*$/m.exec(read('go.mod'))?.[1]
    : undefined;
  const addresses = [...remotes, module ?? ''].map(
    (address) =>
      `/${address
        .toLowerCase()
        .replace(/\.git\/?$|\/$/, '')
        .replace(':', '/')}`,
  );
  const chartNames = folders.flatMap((folder) => {
    const file = join(folder, 'Chart.yaml');
    return asString(parseMap(read(file), file).value.name) ?? [];
  });
  const signs: ((project: Project) => boolean | undefined)[] = [
    (project) => carried.some((file) => projectNamed([project], file.project)),
    ({ recognise }) =>
      recognise.repositories?.some((repository) =>
        addresses.some((address) => address.endsWith(`/${repository.toLowerCase()}`)),
      ),
    (project) => chartNames.some((chart) => chartSignOf(project, chart)),
    ({ recognise }) => recognise.groups?.some((group) => definesGroup(tree, layout, group)),
    (project) => catalog.userFiles.some((file) => file.policy && file.project === project.name),
  ];
  for (const sign of signs) {
    const project = candidates.find(sign);
    if (project) return project;
  }
  return undefined;
}

function namedProject(projects: readonly Project[], name: string): Project {
  const project = projectNamed(projects, name);
  if (project?.policy) return project;
  const known = projects.flatMap((candidate) => (candidate.policy ? [candidate.name] : []));
  throw new CheckError(
    `no registry file has a policy for ${name}${didYouMean(name, known) || `; there are ${known.join(', ')}`}`,
  );
}

function definesGroup(tree: ProjectTree, layout: Layout, group: string): boolean {
  const groupsOf = (text: string): string[] =>
    Array.from(text.matchAll(/^ +"?group"?: *["']?([\w.-]+)/gm), ([, name = '']) => name);
  return (
    filesOf(tree, layout, 'schemas').some(({ text }) => text.includes(`"${group}/v`)) ||
    filesOf(tree, layout, 'crds').some(
      ({ text }) => text.includes('CustomResourceDefinition') && groupsOf(text).includes(group),
    )
  );
}
