import { type FileOrigin, type FilesInventory, type UserFile, inventoryOfFiles } from '../deprecations/files';
import { installsOfDocuments } from '../deprecations/installs';
import type { Inventory } from '../deprecations/inventory';
import { rewriteOf } from '../deprecations/rewrite';
import { statusOf, tooOldFor, versionsOf } from '../deprecations/status';
import { usesIn } from '../deprecations/uses';
import type { Use } from '../deprecations/uses/use';
import { compareVersions } from '../deprecations/versions';
import { describePin, describeSurface } from '../deprecations/wording';
import type { DeprecationCatalog } from '../model/catalog';
import { listOf } from '../model/words';
import { groupBy, isDefined, unique, uniqueBy } from '../util/collections';
import { CheckError } from '../util/errors';
import type { Location } from '../util/location';
import { type Edit, editDocument } from '../yaml/edit';
import { type Splice, applySplices } from '../yaml/splice';
import { strayMentions } from './mentions';

export interface Remark {
  readonly location?: Location;
  readonly text: string;
}

export interface Migration {
  /** The new text of each file that changes. */
  readonly texts: ReadonlyMap<string, string>;
  readonly rewritten: readonly Remark[];
  /** It needs more than a rename. */
  readonly leftAlone: readonly Remark[];
  /** A version in use could not read the result. */
  readonly refused: readonly Remark[];
  readonly notes: readonly string[];
  /** A manifest could not be parsed, so it may still need migrating. */
  readonly isIncomplete: boolean;
}

/** A replacement can be deprecated in its turn. Past this many steps the entries lead in a circle. */
const MOST_ROUNDS = 10;

export function inventoryToMigrate(files: readonly UserFile[], valuesOf?: string): FilesInventory & Inventory {
  const inventory = inventoryOfFiles(files);
  return { ...inventory, installs: installsOfDocuments(valuesOf, inventory.documents) };
}

/** Works out every rewrite, to the point where another run would find none. `catalog` has the files' pins already. */
export function planMigration(files: readonly UserFile[], catalog: DeprecationCatalog, valuesOf?: string): Migration {
  const texts = new Map<string, string>();
  const done: Wanted[] = [];
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const current = files.map((file) => ({ ...file, text: texts.get(file.file) ?? file.text }));
    const inventory = inventoryToMigrate(current, valuesOf);
    const { wanted, leftAlone, refused } = sortUses(usesIn(inventory, catalog), catalog);
    const { splices, made, declined } = spliceAll(wanted);
    if (made.length === 0) {
      const strays = strayMentions(
        inventory,
        done.map(({ use }) => use),
        catalog,
      );
      const rewritten = done.map(({ use }) => ({
        location: use.locate(),
        text: `${subjectOf(use)} to ${use.entry.replacement}`,
      }));
      return {
        texts,
        rewritten,
        leftAlone: [...leftAlone, ...declined, ...strays],
        refused,
        notes: notesOn(done, catalog),
        isIncomplete: inventory.unparsed.some(({ limit }) => !limit),
      };
    }
    for (const { file, text } of current.filter((candidate) => splices.has(candidate.file))) {
      texts.set(file, applySplices(text, splices.get(file) ?? []));
    }
    made.forEach((edit) => done.push(edit));
  }
  throw new CheckError(
    `the registry's rewrites lead in a circle through ${done.at(-1)?.use.entry.name}; nothing was written`,
  );
}

interface Wanted extends Edit {
  readonly use: Use;
  readonly origin: FileOrigin;
}

function subjectOf({ entry, resource }: Use): string {
  return describeSurface(entry, resource?.kind);
}

function leaving(use: Use, why: string): Remark {
  return { location: use.locate(), text: [`${subjectOf(use)}: ${why}.`, use.entry.advice].filter(isDefined).join(' ') };
}

function sortUses(
  uses: readonly Use[],
  catalog: DeprecationCatalog,
): { wanted: Wanted[]; leftAlone: Remark[]; refused: Remark[] } {
  const sorted: ReturnType<typeof sortUses> = { wanted: [], leftAlone: [], refused: [] };
  // A patch and its base must keep the same API version, so namesakes move together or not at all.
  const identityOf = ({ entry, resource }: Use): string => `${entry.name} ${resource?.kind} ${resource?.name}`;
  const stuck = new Set(
    uses.filter((use) => use.entry.surface === 'api' && 'obstacle' in rewriteOf(use)).map(identityOf),
  );
  for (const use of uses) {
    const own = rewriteOf(use);
    const rewrite =
      'to' in own && stuck.has(identityOf(use))
        ? { obstacle: 'another document about the same object is left alone' }
        : own;
    const versions = versionsOf(use.project, catalog);
    const tooOld = tooOldFor(use.entry, versions);
    if ('obstacle' in rewrite) {
      if (statusOf(use.entry, versions) !== 'upcoming') sorted.leftAlone.push(leaving(use, rewrite.obstacle));
    } else if (tooOld) {
      const text = `${describePin(use.project, tooOld)} cannot read ${use.entry.replacement}; upgrade it to ${use.entry.replacementSince} first.`;
      sorted.refused.push({ location: use.locate(), text });
    } else {
      const { origin, path, part } = rewrite.spot;
      const newParent = rewrite.newParent && [...origin.prefix, ...rewrite.newParent];
      sorted.wanted.push({ use, origin, part, to: rewrite.to, path: [...origin.prefix, ...path], newParent });
    }
  }
  return sorted;
}

function spliceAll(wanted: readonly Wanted[]): { splices: Map<string, Splice[]>; made: Wanted[]; declined: Remark[] } {
  const all: ReturnType<typeof spliceAll> = { splices: new Map(), made: [], declined: [] };
  for (const [{ text, offset }, group] of groupBy(wanted, ({ origin }) => origin.document)) {
    const edits = uniqueBy(group, ({ path, part }) => JSON.stringify([path, part]));
    const { text: edited, declined } = editDocument(text, edits);
    const { file } = group[0].origin;
    const inFile = all.splices.get(file) ?? [];
    if (edited !== text) inFile.push({ start: offset, end: offset + text.length, text: edited });
    if (inFile.length > 0) all.splices.set(file, inFile);
    for (const edit of edits) {
      const why = declined.get(edit);
      if (why === undefined) all.made.push(edit);
      else all.declined.push(leaving(edit.use, why));
    }
  }
  return all;
}

/** What the result needs of versions that nobody stated, and what else the policies say will happen. */
function notesOn(done: readonly Wanted[], catalog: DeprecationCatalog): string[] {
  return [...groupBy(done, ({ use }) => use.project)].flatMap(([project, edits]) => {
    const needed = unique(edits.map(({ use }) => use.entry.replacementSince).filter(isDefined))
      .sort(compareVersions)
      .at(-1);
    const skew = project.policy?.skew;
    const readers = skew ? listOf(skew.upgradeFirst) : project.title;
    const isUnknown = needed !== undefined && versionsOf(project, catalog).length === 0;
    return [
      isUnknown
        ? `The result needs ${readers} ${needed} or later. No version is pinned here; --target ${project.name}=VERSION checks yours.`
        : undefined,
      edits.some(({ use }) => use.entry.surface === 'api') ? skew?.note : undefined,
    ].filter(isDefined);
  });
}
