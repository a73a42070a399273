import { isDefined, unique } from '../util/collections';

/** The releases whose API servers the model was generated from, by minor version. */
export const SERVER_MINORS = [20, 21, 22, 23, 24, 25, 29, 30, 31, 32, 33, 34];
export const NEWEST_SERVER_MINOR = Math.max(...SERVER_MINORS);
/** What is assumed when nothing names a version. */
export const NEWEST_SERVER_VERSION = '1.34.3';

/** The releases that no server could be run of, with the tag or commit of kubernetes/api that their model was read from. */
export const LATER_RELEASES: Readonly<Record<number, string>> = { 35: 'v0.35.7', 36: 'v0.36.3', 37: '10b39a39b' };

const MODELLED_MINORS = [...SERVER_MINORS, ...Object.keys(LATER_RELEASES).map(Number)];
export const OLDEST_MINOR = Math.min(...MODELLED_MINORS);
export const NEWEST_MINOR = Math.max(...MODELLED_MINORS);

/** 34 for `1.34.3`. */
export function minorOf(kubeVersion: string): number {
  return Number(/^v?1\.(\d+)/.exec(kubeVersion)?.[1] ?? NEWEST_SERVER_MINOR);
}

/** The version itself when it is modelled, else the nearest that are on either side, oldest first. */
export function modelledAround(minor: number): number[] {
  const below = MODELLED_MINORS.findLast((modelled) => modelled <= minor);
  const above = MODELLED_MINORS.find((modelled) => modelled >= minor);
  return unique([below, above].filter(isDefined));
}
