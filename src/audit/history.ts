// What runs when the base of a change is broken: the last revision that worked.
import { dirname } from 'node:path';
import { type Deployable, fileOf, lineageOf } from '../gitops/deployable';
import { renderObjects } from '../gitops/render';
import { nameIn } from '../sources/tree';
import { commitsBeforeEdits } from '../sources/git-history';
import { unique } from '../util/collections';
import { CheckError, badInputOnly, isFaultOfInput } from '../util/errors';
import { once } from '../util/memoize';
import { renderSettings } from './compare';
import type { AuditOptions } from './job';
import { pairDeployables } from './pairs';

/** How many edits of a release's folders are looked behind. Each costs a reading of the whole repo. */
const MOST_EDITS = 5;

export interface Revisions {
  readonly checkout: string;
  /** The commit of the base. */
  readonly base: string;
  readonly deployablesAt: (commit: string) => Promise<Deployable[]>;
}

/** A deployable in an earlier commit, with those that it led to there. */
export interface Earlier {
  readonly commit: string;
  readonly deployable: Deployable;
  readonly below: readonly Deployable[];
}

export class History {
  readonly #read = new Map<string, Promise<Deployable[]>>();

  constructor(
    private readonly revisions: Revisions,
    private readonly options: AuditOptions,
  ) {}

  /** Why no controller can have applied it. What is only out of reach from here, or unknown, is no such reason. */
  async faultOf(deployable: Deployable): Promise<CheckError | undefined> {
    const side = await deployable.content.side().catch(badInputOnly);
    if (side instanceof CheckError) return isFaultOfInput(side) ? side : undefined;
    if (deployable.content.unresolved?.unknown.length) return undefined;
    const rendered = await renderObjects(side, renderSettings(deployable, this.options)).catch(badInputOnly);
    return rendered instanceof CheckError && isFaultOfInput(rendered) ? rendered : undefined;
  }

  /** Undefined when it has been broken since it was added, or for as long as the history at hand shows. */
  async lastWorking(broken: Deployable): Promise<Earlier | undefined> {
    const { checkout, base, deployablesAt } = this.revisions;
    const commits = await Promise.all([
      commitsBeforeEdits(checkout, base, [], 1),
      commitsBeforeEdits(checkout, base, foldersOf(broken), MOST_EDITS),
    ]);
    for (const commit of unique(commits.flat())) {
      const all = await once(this.#read, commit, () => deployablesAt(commit));
      const deployable = pairDeployables([broken], all)[0]?.new;
      if (!deployable) return undefined;
      if (await this.faultOf(deployable)) continue;
      return {
        commit,
        deployable,
        below: all.filter(({ parent }) => parent && lineageOf(parent).includes(deployable)),
      };
    }
    return undefined;
  }
}

/** Where an edit is likely to have broken it. A build that fails does not tell which files it needs. */
function foldersOf(deployable: Deployable): string[] {
  const { pins, chart, failure } = deployable.content;
  if (failure) return [];
  const files = [fileOf(deployable), ...pins.map(({ pin }) => pin().location.file)];
  return unique([...files.map(dirname), ...(chart ? [nameIn(chart.folder.tree, chart.folder.path)] : [])]);
}
