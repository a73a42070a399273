import { basename, dirname, join, relative } from 'node:path';
import ignore from 'ignore';
import { exists, listFiles, readText } from '../../sources/files';
import { pathIn } from '../../sources/tree';
import { lazy, once } from '../../util/memoize';
import type { Folder } from '../artifact';

/** One line of a `.sourceignore`. */
interface Pattern {
  readonly matches: (file: string) => boolean;
  /** It starts with `!`. */
  readonly includes: boolean;
}

/** What Flux leaves out of a source that has no ignore rules of its own. */
const DEFAULT_RULES = [
  ...['*.jpg', '*.jpeg', '*.gif', '*.png', '*.wmv', '*.flv', '*.tar.gz', '*.zip'],
  ...['.github/', '.circleci/', '.travis.yml', '.gitlab-ci.yml', 'appveyor.yml', '.drone.yml', 'cloudbuild.yaml'],
  ...['codeship-services.yml', 'codeship-steps.yml', '.goreleaser.yml', '.sops.yaml', '.flux.yaml'],
].join('\n');

const IGNORE_FILE = '.sourceignore';

/**
 * Tells whether a file is left out of the source: by its `spec.ignore`, or a `.sourceignore` in a folder above. The last
 * pattern that matches decides, so that, unlike in git, one can bring a file back from a folder that is left out.
 */
export function ignoredIn({ tree, root }: Folder, specIgnore = ''): (file: string) => boolean {
  const known = new Map<string, Pattern[]>();
  const patternsAbove = (folder: string): Pattern[] =>
    once(known, folder, () => [
      ...(folder === root ? [] : patternsAbove(dirname(folder))),
      ...(exists(join(folder, IGNORE_FILE)) ? patternsIn(readText(pathIn(tree, folder, IGNORE_FILE)), folder) : []),
    ]);
  const [ownPatterns, defaults] = [patternsIn(specIgnore, root), lazy(() => patternsIn(DEFAULT_RULES, root))];
  const hasRules = lazy(() => ownPatterns.length > 0 || listFiles(root).some((file) => basename(file) === IGNORE_FILE));
  return (file) => {
    if (relative(root, file).startsWith('..')) return false;
    const last = [...patternsAbove(dirname(file)), ...ownPatterns].findLast(({ matches }) => matches(file));
    return last ? !last.includes : defaults().some(({ matches }) => matches(file)) && !hasRules();
  };
}

function patternsIn(text: string, folder: string): Pattern[] {
  return text
    .split(/\r?\n/)
    .filter((line) => line.trim() !== '' && !line.startsWith('#'))
    .map((line) => {
      const rule = ignore({ ignorecase: false }).add(line.replace(/^!/, ''));
      return { matches: (file) => rule.ignores(relative(folder, file)), includes: line.startsWith('!') };
    });
}
