import type { Target } from '../model/report';
import { formatLocation } from '../util/location';
import type { Paint } from './paint';
import { describeAction, describeVersions } from './summary';
import { alignedRows } from './text-layout';

type Column = [heading: string, cell: (target: Target) => string | undefined];

const NAME: Column = ['TARGET', ({ name }) => name];
const CHART: Column = ['CHART', ({ pin }) => pin?.chart];
const PIN: Column = ['PIN', ({ pin }) => pin && `${pin.version ?? ''}${pin.floating ? ' (floating)' : ''}`.trim()];
const PLACE: Column = ['WHERE', ({ pin }) => pin && formatLocation(pin.location)];

const LIST: Column[] = [NAME, CHART, PIN, ['SOURCE', ({ pin }) => pin?.source], PLACE];
const CHANGES: Column[] = [NAME, CHART, ['VERSION', describeVersions], PLACE, ['CHANGE', describeAction]];
const PLANS: Column[] = [
  NAME,
  PIN,
  ['NEWEST', ({ plan }) => plan?.newest],
  ['VERDICT', ({ plan }) => plan?.verdict],
  ['HIGHEST PASSING', ({ plan }) => plan?.highestPassing],
  [
    'NEXT IS BLOCKED BY',
    ({ plan }) => plan?.blockedBy && `${plan.blockedBy.version}: ${plan.blockedBy.rule ?? plan.blockedBy.message}`,
  ],
];

/** An audit's targets, as one table. */
export function pinTable(targets: readonly Target[], paint: Paint): string[] {
  const columns = targets.some(({ plan }) => plan)
    ? PLANS
    : targets.some(({ action, from }) => action ?? from)
      ? CHANGES
      : LIST;
  const rows = [
    columns.map(([heading]) => heading),
    ...targets.map((target) => columns.map(([, cell]) => cell(target) || '-')),
  ];
  return alignedRows(rows).map((line, index) => paint(index === 0 ? 'bold' : 'plain', line));
}
