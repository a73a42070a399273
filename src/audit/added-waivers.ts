import { type GatheredUpgrade, withObjects } from '../gather/upgrade';
import type { Deployable } from '../gitops/deployable';
import type { Resource } from '../model/resource';
import { objectsOf } from '../model/upgrade';
import type { Waiver } from '../model/waiver';
import { expectedOnly } from '../util/errors';
import { hasWaivers, waiversOn, waiversOnPin } from '../verdict/waiver-annotations';

/** The waivers that a target had before the change: on its pin, on its own objects, and on `around`. */
export function waiversAtBase(
  gathered: GatheredUpgrade,
  deployed: Deployable | undefined,
  around: readonly Resource[],
): Waiver[] {
  const { target, upgrade } = gathered;
  const alone = { ...gathered, upgrade: { ...upgrade, objects: [] } };
  // This places them in their namespaces, as the working tree's were.
  const { objects } = withObjects(alone, around.filter(hasWaivers)).upgrade;
  const pin = deployed?.declaration;
  return [
    ...[...objectsOf(upgrade.old), ...objects].flatMap((object) =>
      unlessMalformed(() => waiversOn([object], target, upgrade.old.values.layers)),
    ),
    ...(pin ? unlessMalformed(() => waiversOnPin(pin, target)) : []),
  ].filter(({ ignored }) => !ignored);
}

/** The change may be the one that mends the annotation. */
function unlessMalformed(read: () => Waiver[]): Waiver[] {
  try {
    return read();
  } catch (error) {
    expectedOnly(error);
    return [];
  }
}
