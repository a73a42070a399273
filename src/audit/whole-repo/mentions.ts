// Which charts may have to do with a name, told without rendering them.
import type { Name } from '../../analysis/objects';
import { readApplication } from '../../declarations/argocd/application';
import type { Deployable } from '../../gitops/deployable';
import type { Tree } from '../../sources/tree';
import { badInputOnly } from '../../util/errors';
import { memoize, once } from '../../util/memoize';

/** Whether a deployable may have objects that only a render shows. */
export function hasChart({ declaration, content: { objects, failure } }: Deployable): boolean {
  const hasSources = declaration?.kind === 'Application' && readApplication(declaration).sources.length > 1;
  return !failure && (objects === undefined || hasSources);
}

/** The words of a release's values and settings, whole and in the parts that a host name has. */
const wordsOf = memoize(async ({ content }: Deployable): Promise<Set<string>> => {
  const inputs = await Promise.resolve().then(content.inputs).catch(badInputOnly);
  const words =
    JSON.stringify(inputs)
      .replace(/\\[nt]/g, ' ')
      .match(/[\w.-]+/g) ?? [];
  const tails = (word: string): string[] =>
    word.split('.').flatMap((part, index, parts) => [part, parts.slice(index).join('.')]);
  return new Set(words.flatMap(tails));
});

const saidByChart = memoize<Tree, Map<string, boolean>>(() => new Map<string, boolean>());

/** Whether the repo's templates of its chart hold a word. Many releases may share one chart, which is read once. */
export function chartMentions({ content: { chart, mentions, files = [] } }: Deployable, word: string): boolean {
  const ask = (): boolean => mentions?.(word) === true;
  return chart ? once(saidByChart(chart.folder.tree), `${files.join()} ${word}`, ask) : ask();
}

/** What to look for: an object by its name, or a word such as a host or an API group. */
export type Wanted = Pick<Name, 'name' | 'namespace'>;

/** The charts among `deployables` whose values or templates hold one of the names, or that make it from their own. */
export async function chartsThatMention(
  deployables: readonly Deployable[],
  wanted: readonly Wanted[],
): Promise<Deployable[]> {
  const found: Deployable[] = [];
  for (const deployable of wanted.length > 0 ? deployables.filter(hasChart) : []) {
    const words = await wordsOf(deployable);
    const mentions = ({ name, namespace = deployable.namespace }: Wanted): boolean =>
      words.has(name) ||
      (namespace === deployable.namespace &&
        `-${name.replaceAll('.', '-')}-`.includes(`-${deployable.releaseName}-`)) ||
      chartMentions(deployable, name);
    if (wanted.some(mentions)) found.push(deployable);
  }
  return found;
}

export function chartNameOf({ content }: Deployable): string | undefined {
  return content.chart?.name ?? content.pins[0]?.pin().chart;
}
