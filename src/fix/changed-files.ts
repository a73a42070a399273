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

/** The new text of each file, where some have changed `already`. Undefined unless all the shares can be written. */
export function changedFiles(
  shares: readonly Share[],
  already: readonly ChangedFile[] = [],
): ChangedFile[] | undefined {
  const texts = new Map(already.map(({ file, text }) => [file, text]));
  for (const [file, inFile] of groupBy(shares.filter(isWritten), ({ holder }) => holder.file)) {
    let text: string | undefined = texts.get(file) ?? file.text;
    const parts = [...groupBy(inFile, ({ holder }) => holder.part)];
    for (const [part, inPart] of parts.toSorted(([a], [b]) => lastFirst(a.address, b.address))) {
      const revision = revisionFor(inPart);
      text = revision && revisedAt(text, part.address, revision);
      if (text === undefined) return undefined;
    }
    texts.set(file, text);
  }
  return [...texts].filter(([file, text]) => text !== file.text).map(([file, text]) => ({ file, text }));
}

/** Releases that share a place may each ask for the same edit. */
function revisionFor(shares: readonly [WrittenShare, ...WrittenShare[]]): Revision | undefined {
  const [{ holder }] = shares;
  const edits = uniqueBy(shares, ({ edit }) => JSON.stringify(edit)).map(({ edit }) => edit);
  return holder.kind === 'parameters'
    ? revisionOfParameters(holder.part.value, edits)
    : revisionOf(holder.values, edits);
}
