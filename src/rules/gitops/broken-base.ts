import { shortCommit } from '../../model/report';
import type { ResourceRef } from '../../model/resource';
import type { Rule } from '../rule';

/** A release that the base of a change cannot have deployed. */
export interface BrokenBase {
  readonly declaration?: ResourceRef;
  readonly fault: string;
  /** The last commit in which it worked, if the history has one. */
  readonly workedIn?: string;
}

export const baseBroken: Rule<BrokenBase> = {
  id: 'base-broken',
  surface: 'manifest',
  effect: 'note',
  title: 'The release is broken before the change',
  explanation:
    'In the base revision the release does not build or render, or pins a version that its repository does not have. Its controller cannot have applied that, so the change is compared with the last commit in which it worked. If the history shows none, the new side is checked alone.',
  example: 'A pull request restores a pin after a bump to a version that was never published.',
  remedy:
    'Nothing, if the commit that is named is what runs. A shallow clone may hide that commit: fetch more history.',
  *check({ declaration: resource, fault, workedIn }) {
    const instead = workedIn
      ? `The change is compared with ${shortCommit(workedIn)}, where it last worked.`
      : 'No earlier commit at hand has a version that works, so nothing is compared with what runs.';
    yield { resource, message: `In the base revision: ${fault.replace(/\.?$/, '.')} ${instead}` };
  },
};
