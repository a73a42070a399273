import type { Report } from '../model/report';
import { CONFIG_FILE } from '../verdict/config';
import { fails } from '../verdict/verdict';
import { waiverInTargetFor } from '../verdict/waivers';

export const MEANT_DELETIONS_HEADING = `If the deletion is meant, add this under "waivers:" in ${CONFIG_FILE}`;

/** In an audit of a change: the waivers that would let it delete what it deletes. Empty when none is needed. */
export function waiversForDeletions({ audit, targets, findings, failOn }: Report): string {
  const removed = new Set(targets.filter(({ action }) => action === 'removed').map(({ name }) => name));
  return (audit?.base ? findings : [])
    .filter((finding) => fails(finding, failOn))
    .filter(({ effect, target }) => effect === 'data-loss' || (effect === 'breaking' && removed.has(target)))
    .map(waiverInTargetFor)
    .join('')
    .trimEnd();
}
