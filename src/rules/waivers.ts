import type { Waiver } from '../model/waiver';
import type { Detection, Rule } from './rule';

/** The waivers that did no work in a run. */
export interface IdleWaivers {
  readonly expired: readonly { waiver: Waiver; since: string }[];
  readonly unused: readonly Waiver[];
}

export const waiverExpired: Rule<IdleWaivers> = {
  id: 'waiver-expired',
  surface: 'policy',
  effect: 'note',
  title: 'A waiver has expired',
  explanation:
    'A waiver stops working after its `expires` date, or for charts newer than its `untilVersion`. What it covered counts again.',
  example: 'A waiver has `expires: 2026-06-30`, and today is in July.',
  remedy: 'Fix the finding and delete the waiver, or renew it.',
  check: ({ expired }) => expired.map(({ waiver, since }) => about(waiver, `expired ${since}`)),
};

export const waiverUnused: Rule<IdleWaivers> = {
  id: 'waiver-unused',
  surface: 'policy',
  effect: 'note',
  title: 'A waiver matches nothing',
  explanation: 'No finding of this run matches the waiver. Left in place, it could hide a later fault.',
  example: 'The upgrade that needed the waiver has been rolled out.',
  remedy: 'Delete the waiver, or correct its rule, resource or path.',
  check: ({ unused }) => unused.map((waiver) => about(waiver, 'matches no finding')),
};

export const waiverRules = [waiverExpired, waiverUnused];

function about({ rule, resource, path, fingerprint, location }: Waiver, state: string): Detection {
  const scope = [resource, path, fingerprint].filter(Boolean).join(' ');
  return { path: `${rule} ${scope}`, location, message: `The waiver of ${rule} for ${scope} ${state}.` };
}
