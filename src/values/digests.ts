import { groupBy } from '../util/collections';
import type { ChangedLine } from './output';

/** Hexadecimal, whole or cut short, or as long a number as `adler32sum` gives. */
const DIGEST = /(?<![a-z\d])(?:(?=\d*[a-f])[\da-f]{6,}|\d{8,})(?![a-z\d])/g;

/** Whether each line that changed is the same as before but for what looks like a digest. */
export function changesOnlyDigests(lines: readonly ChangedLine[]): boolean {
  const masked = ({ file, place, text }: ChangedLine): string =>
    `${file}\n${place}\n${text.replace(DIGEST, (digest) => '#'.repeat(digest.length))}`;
  const isBalanced = (alike: readonly ChangedLine[]): boolean =>
    alike.filter(({ added }) => added).length * 2 === alike.length;
  return lines.length > 0 && [...groupBy(lines, masked).values()].every(isBalanced);
}
