import { closest, distance } from 'fastest-levenshtein';

/** `; did you mean "waivers"?`, or nothing when no known word is close. */
export function didYouMean(word: string, known: readonly string[]): string {
  const nearest = known.length > 0 ? closest(word, known) : undefined;
  const close = nearest !== undefined && distance(word, nearest) <= Math.max(2, word.length / 3);
  return close ? `; did you mean "${nearest}"?` : '';
}
