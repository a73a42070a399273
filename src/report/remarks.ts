import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import type { Finding, JudgedGap, Severity } from '../model/finding';
import type { Report, Target } from '../model/report';
import { isDefined } from '../util/collections';
import type { Location } from '../util/location';
import type { FormatOptions } from './options';
import { titleOf } from './summary';
import { describeGap, describeWaiver, subjectOf } from './wording';

/** A finding or a gap, for the formats that are flat lists. There an empty list reads as a pass, so gaps are entries too. */
export interface Remark {
  readonly rule: string;
  readonly title: string;
  readonly severity: Severity;
  /** It stands alone: it names the target and the object. */
  readonly message: string;
  readonly fix?: string;
  readonly target?: string;
  /** A place in the repository: the finding's own, or else the chart or the pin that brought it. */
  readonly place?: Location;
  readonly fingerprint: string;
  /** Absent for a gap. */
  readonly finding?: Finding;
}

type Unplaced = Omit<Remark, 'place'>;

/** Worst first, and before them the gaps that keep the run from passing. */
export function remarksOf(report: Report, { pathInRepository = (file) => file }: FormatOptions): Remark[] {
  const { targets, findings, notChecked } = report;
  const byName = new Map(targets.map((target) => [target.name, target]));
  const inRepository = (location: Location): Location | undefined => {
    const file = pathInRepository(location.file);
    return file ? { ...location, file } : undefined;
  };
  const remarks = [
    ...notChecked.filter((gap) => gap.blocking).map(fromGap),
    ...findings.map(fromFinding),
    ...notChecked.filter((gap) => !gap.blocking).map(fromGap),
  ];
  return remarks.map((remark) => {
    const { target, message, finding } = remark;
    return {
      ...remark,
      message: target && targets.length > 1 ? `[${target}] ${message}` : message,
      place: placesFor(finding?.location, byName.get(target ?? ''))
        .map(inRepository)
        .find(isDefined),
    };
  });
}

/** Best first. A name without a line is mostly a chart's template, which a file of the repository may share by chance. */
function placesFor(own: Location | undefined, target: Target | undefined): Location[] {
  const folder = target?.chartFolder;
  const inChart = folder
    ? [own?.file, 'Chart.yaml'].filter(isDefined).map((file) => ({ file: posix.join(folder, file) }))
    : [];
  return [own?.line ? own : undefined, ...inChart, target?.pin?.location, folder ? undefined : own].filter(isDefined);
}

/** For formats that drop an entry without a file: the template's or the target's name stands in for one. */
export function requiredPlace({ place, finding, target }: Remark): Required<Location> {
  if (place) return { file: place.file, line: place.line ?? 1 };
  const name = finding?.location?.file ?? target ?? 'hermes-check';
  return { file: name.replace(/^(?:\.{0,2}\/)+/, ''), line: 1 };
}

export function withFix({ message, fix }: Pick<Remark, 'message' | 'fix'>): string {
  return fix ? `${message}\nFix: ${fix.trimEnd()}` : message;
}

function fromFinding(finding: Finding): Unplaced {
  const { rule, severity, resource, fix, target, fingerprint, waived } = finding;
  const message = resource ? `${subjectOf(finding)}: ${finding.message}` : finding.message;
  const remark = { rule, title: titleOf(rule), target, fingerprint, finding };
  return waived
    ? { ...remark, severity: 'info', message: `${message} (${describeWaiver(waived)})` }
    : { ...remark, severity, message, fix };
}

function fromGap(gap: JudgedGap): Unplaced {
  const { target, what, blocking } = gap;
  return {
    rule: 'not-checked',
    title: 'Something could not be checked',
    severity: blocking ? 'error' : 'info',
    message: `Not checked: ${describeGap(gap)}`,
    target,
    fingerprint: createHash('sha256').update([target, what].join('\0')).digest('hex').slice(0, 16),
  };
}
