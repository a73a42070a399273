import type { Waiver } from '../model/waiver';
import type { Detection, Rule } from './rule';

/** What became of a run's waivers and settings. */
export interface WaiverUse {
  readonly expired: readonly { waiver: Waiver; since: string }[];
  readonly unused: readonly Waiver[];
  /** They match a finding, and do not count. */
  readonly ignored: readonly Waiver[];
  /** They count, and the change under review brings them. */
  readonly added: readonly Waiver[];
  /** The settings that the change edits, and that are taken from its base. */
  readonly postponed?: readonly string[];
}

export const waiverExpired: Rule<WaiverUse> = {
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

export const waiverUnused: Rule<WaiverUse> = {
  id: 'waiver-unused',
  surface: 'policy',
  effect: 'note',
  title: 'A waiver matches nothing',
  explanation: 'No finding of this run matches the waiver. Left in place, it could hide a later fault.',
  example: 'The upgrade that needed the waiver has been rolled out.',
  remedy: 'Delete the waiver, or correct its rule, resource or path.',
  check: ({ unused }) => unused.map((waiver) => about(waiver, 'matches no finding')),
};

export const waiverAdded: Rule<WaiverUse> = {
  id: 'waiver-added',
  surface: 'policy',
  effect: 'note',
  title: 'The change adds a waiver',
  explanation:
    'Under `audit --base`, a waiver that the base does not have counts, and heads the report so that a reviewer sees ' +
    'it. A waiver that the change widens or renews is new too.',
  example: 'A pull request changes a selector, and waives that finding in .hermes-check.yaml.',
  remedy: 'Review it. To let no such waiver count, name the config with --config.',
  check: ({ added }) => added.map((waiver) => about(waiver, `is new, with the reason "${waiver.reason}"`)),
};

const waiverIgnored: Rule<WaiverUse> = {
  id: 'waiver-ignored',
  surface: 'policy',
  effect: 'note',
  title: 'A waiver does not count',
  explanation:
    "Only what you wrote may waive. An annotation does not count when a chart's template or another repository " +
    'writes it, when it names an object other than its own, or when a change adds it and --config is given.',
  example: "A chart's Deployment carries a waiver for the deletion of its claim.",
  remedy: 'If you agree with the waiver, put it in your config.',
  check: ({ ignored }) => ignored.map((waiver) => about(waiver, `does not count: ${waiver.ignored}`)),
};

const settingPostponed: Rule<WaiverUse> = {
  id: 'setting-postponed',
  surface: 'policy',
  effect: 'note',
  title: 'A changed setting takes effect once it is merged',
  explanation:
    'Under `audit --base`, whatever could loosen the check comes from the base: failOn, severity, targets, ' +
    'registries, mirrors and the baseline. A stricter failOn or severity holds at once.',
  example: 'A pull request sets `failOn: never`, and is still judged by the `failOn: error` of its base.',
  remedy: 'Merge the setting in a change of its own.',
  check: ({ postponed = [] }) =>
    postponed.map((setting) => ({
      path: setting,
      message: `The change edits ${setting}. Until it is merged, that cannot loosen the check.`,
    })),
};

export const waiverRules = [waiverAdded, waiverIgnored, waiverExpired, waiverUnused, settingPostponed];

function about({ rule, resource, path, fingerprint, location }: Waiver, state: string): Detection {
  const scope = [resource, path, fingerprint].filter(Boolean).join(' ');
  return { path: `${rule} ${scope}`, location, message: `The waiver of ${rule} for ${scope} ${state}.` };
}
