import { closest, distance } from 'fastest-levenshtein';

/** `; did you mean "waivers"?`, or nothing when no known word is close. */
export function didYouMean(word: string, known: readonly string[]): string {
  const nearest = known.length > 0 ? closest(word, known) : undefined;
  const close = nearest !== undefined && distance(word, nearest) <= Math.max(2, word.length / 3);
  return close ? `; did you mean "${nearest}"?` : '';
}

/** A letter or two apart. Names that differ in a number are a series. */
export function isSlip(written: string, known: string): boolean {
  const [a = '', b = ''] = [written, known].map((text) => text.toLowerCase());
  const isSeries = a !== b && a.replace(/\d/g, '') === b.replace(/\d/g, '');
  return !isSeries && distance(a, b) <= (a.length < 6 ? 1 : 2);
}
