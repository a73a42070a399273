import type { Setting } from '../../model/values-evidence';
import { sameJson } from '../../util/json';
import { valueAt } from '../../util/path';
import { mentionsOf } from '../../values/mentions';
import { isSameChart } from '../../values/probe-chart';
import { allDefaultsOf } from '../../values/settings';
import { unchangedKeys } from '../../values/unchanged';
import type { Sides } from './history';
import { mayFeedLostSubchart } from './old-chart';

/** Whether only a render can show that a key is not lost. The outputs are those of the two sides as they are. */
export function isWorthProbing(
  sides: Sides,
  oldOutput: string | undefined,
  newOutput: string,
): (key: Setting) => boolean {
  const { old, next, isCopied } = sides;
  if (isSameChart(old.chart, next.chart))
    return ({ path, value }) => !sameJson(value, valueAt(old.values.merged, path));

  // A copied default can only earn a note, so it is probed only when the chart's text has changed about it.
  const isInDoubt = ({ path }: Setting): boolean =>
    (valueAt(allDefaultsOf(old.chart), path) !== undefined && valueAt(allDefaultsOf(next.chart), path) === undefined) ||
    (mentionsOf(old.chart).names(path) && !mentionsOf(next.chart).names(path));
  const isUnseen = mayFeedLostSubchart(sides.oldSide);
  const isUnchanged =
    oldOutput === undefined
      ? () => false
      : unchangedKeys(
          { chart: old.chart, values: old.values.merged, output: oldOutput },
          { chart: next.chart, values: next.values.merged, output: newOutput },
        );
  return (key) => (isUnseen(key) || !isUnchanged(key.path)) && (!isCopied(key) || isInDoubt(key));
}
