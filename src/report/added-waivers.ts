// The waivers that a change adds head its report, for whoever reviews it.
import type { Finding } from '../model/finding';
import type { Report } from '../model/report';
import { waiverAdded } from '../rules/waivers';
import { formatLocation } from '../util/location';

export const ADDED_WAIVERS_HEADING = 'New waivers in this change';

export function isAddedWaiver({ rule }: Finding): boolean {
  return rule === waiverAdded.id;
}

export function describeAddedWaivers({ findings }: Report): string[] {
  return findings
    .filter(isAddedWaiver)
    .map(({ location, message }) => (location ? `${formatLocation(location)}: ${message}` : message));
}
