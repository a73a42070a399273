// A controller applies more than the part of a change that one check sees.
import type { Upgrade } from '../../model/upgrade';
import type { Detection } from '../rule';

const MAY_BRING_IT = {
  'other-source': 'Another source of the app may bring it.',
  'depends-on': 'A release in dependsOn may bring it.',
};

/** The message and effect for a CRD or a Namespace that is missing. A rejection that may not come to pass is a warning. */
export function missing(
  kind: 'CustomResourceDefinition' | 'Namespace',
  { circumstances: { unseen, awaitsCrds } }: Upgrade,
  message: string,
): Pick<Detection, 'message' | 'effect'> {
  const expected = awaitsCrds && kind !== 'Namespace' && 'The app expects its CRD to arrive during the sync.';
  const doubt = unseen ? MAY_BRING_IT[unseen] : expected;
  return doubt ? { effect: 'breaking', message: `${message} ${doubt}` } : { message };
}
