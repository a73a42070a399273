import { dirname, join, relative } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { exists, readText } from '../../sources/files';
import { pathIn } from '../../sources/tree';
import type { Folder } from '../artifact';

/** The YAML files among those that Flux leaves out of a source unless `spec.ignore` is set. */
const DEFAULT_RULES = [
  ...['.github/', '.circleci/', '.travis.yml', '.gitlab-ci.yml', 'appveyor.yml', '.drone.yml', 'cloudbuild.yaml'],
  ...['codeship-services.yml', 'codeship-steps.yml', '.goreleaser.yml', '.sops.yaml', '.flux.yaml'],
];

/** Tells whether a file is left out of the source: by its `spec.ignore`, or a `.sourceignore` in a folder above. */
export function ignoredIn({ tree, root }: Folder, specIgnore: string | undefined): (file: string) => boolean {
  const known = new Map<string, Ignore>();
  const rulesOf = (folder: string): Ignore => {
    const cached = known.get(folder);
    if (cached) return cached;
    const rules = ignore({ ignorecase: false });
    if (folder === root && specIgnore === undefined) rules.add(DEFAULT_RULES);
    if (exists(join(folder, '.sourceignore'))) rules.add(readText(pathIn(tree, folder, '.sourceignore')));
    if (folder === root) rules.add(specIgnore ?? '');
    known.set(folder, rules);
    return rules;
  };
  return (file) => {
    if (relative(root, file).startsWith('..')) return false;
    for (let folder = dirname(file); ; folder = dirname(folder)) {
      const { ignored, unignored } = rulesOf(folder).test(relative(folder, file));
      if (ignored || unignored || folder === root) return ignored;
    }
  };
}
