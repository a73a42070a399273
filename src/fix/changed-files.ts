import { groupBy, uniqueBy } from '../util/collections';
import type { Revision } from '../yaml/rewrite';
import type { WrittenHolder } from './holders';
import { revisionOfParameters } from './parameters';
import { lastFirst, revisedAt } from './places';
import { revisionOf } from './revision';
import type { Share } from './shares';
import type { UserFile } from './user-files';

export interface ChangedFile {
  readonly file: UserFile;
  readonly text: string;
}

type WrittenShare = Share & { readonly holder: WrittenHolder };

export function isWritten(share: Share): share is WrittenShare {
  return 'file' in share.holder;
}

/** The new text of each file that the shares change. Undefined unless all of them can be written. */
export function changedFiles(shares: readonly Share[]): ChangedFile[] | undefined {
  const changed: ChangedFile[] = [];
  for (const [file, inFile] of groupBy(shares.filter(isWritten), ({ holder }) => holder.file)) {
    let text: string | undefined = file.text;
    const parts = [...groupBy(inFile, ({ holder }) => holder.part)];
    for (const [part, inPart] of parts.toSorted(([a], [b]) => lastFirst(a.address, b.address))) {
      const revision = revisionFor(inPart);
      text = revision && revisedAt(text, part.address, revision);
      if (text === undefined) return undefined;
    }
    if (text !== file.text) changed.push({ file, text });
  }
  return changed;
}

/** Releases that share a place may each ask for the same edit. */
function revisionFor(shares: readonly [WrittenShare, ...WrittenShare[]]): Revision | undefined {
  const [{ holder }] = shares;
  const edits = uniqueBy(shares, ({ edit }) => JSON.stringify(edit)).map(({ edit }) => edit);
  return holder.kind === 'parameters'
    ? revisionOfParameters(holder.part.value, edits)
    : revisionOf(holder.values, edits);
}
