import { join, posix, relative, sep } from 'node:path';
import picomatch from 'picomatch';
import { CHART_REGISTRY_FILE } from '../../model/registry';
import type { TextFile } from '../../policy/release';
import { listFiles, readText } from '../../sources/files';
import type { PolicyConfig } from '../../verdict/config';

/** Where a project keeps things, as globs from its root. */
export type Layout = Omit<PolicyConfig, 'project'>;
type Part = keyof Layout;

const CONVENTIONS: Record<Part, string[]> = {
  charts: ['.', '**'],
  crds: ['**/*.{yaml,yml}'],
  schemas: ['{schema,schemas}/**/*.json'],
  sources: ['**/*.go'],
  changelog: ['CHANGELOG.md', 'CHANGES.md', 'docs/CHANGELOG.md'],
  deprecations: ['docs/deprecations.md', 'DEPRECATIONS.md'],
};

/** What is not shipped, or is somebody else's. */
const NOT_SHIPPED = [
  '**/{test,tests,testdata,e2e,fixtures,example,examples,samples,hack,vendor,third_party}/**',
  '**/*_test.go',
  '**/zz_generated*',
];

/** A project's files at one revision. */
export interface ProjectTree {
  readonly root: string;
  /** From the root, with forward slashes. */
  readonly paths: readonly string[];
}

export function treeAt(root: string): ProjectTree {
  // A hidden folder holds tools and caches, such as other checkouts.
  const files = listFiles(root, (folder) => !folder.split(sep).at(-1)?.startsWith('.'));
  return { root, paths: files.map((file) => relative(root, file).replaceAll(sep, '/')) };
}

/** The paths of one part of the layout. For `charts`, those of their Chart.yaml. */
export function pathsOf({ paths }: Pick<ProjectTree, 'paths'>, layout: Layout, part: Part): string[] {
  const given = layout[part];
  const patterns = [given ?? CONVENTIONS[part]].flat().map((glob) => glob.replace(/^\.\/|\/$/g, ''));
  const globs = patterns.flatMap((glob) => {
    if (part === 'charts') return glob === '.' || glob === '' ? 'Chart.yaml' : `${glob}/Chart.yaml`;
    // A folder stands for the files in it.
    return [glob, `${glob}/**`];
  });
  const matches = picomatch(globs, { ignore: given ? [] : NOT_SHIPPED, nocase: !given });
  return paths.filter((path) => matches(path));
}

/** All that is read of a project with this layout. A chart may depend on one that the layout leaves out. */
export function neededPaths(paths: readonly string[], layout: Layout): string[] {
  const charts = [layout, {}].flatMap((either) => pathsOf({ paths }, either, 'charts'));
  const folders = charts.map((chart) => chart.slice(0, -posix.basename(chart).length));
  return [
    ...(Object.keys(CONVENTIONS) as Part[]).flatMap((part) => pathsOf({ paths }, layout, part)),
    ...paths.filter((path) => ['go.mod', CHART_REGISTRY_FILE].includes(path)),
    ...paths.filter((path) => folders.some((folder) => path.startsWith(folder))),
  ];
}

export function filesOf(tree: ProjectTree, layout: Layout, part: Part): TextFile[] {
  return pathsOf(tree, layout, part).map((file) => ({ file, text: readText(join(tree.root, file)) }));
}
