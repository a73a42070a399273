// The sentences that every format for people shares.
import type { EngineName } from '../model/engine';
import type { Effect, Finding } from '../model/finding';
import { type AuditSubject, type Report, type Scanned, type Target, shortCommit } from '../model/report';
import { counted, listOf } from '../model/words';
import { bumpBetween, isAtLeastBump } from '../policy/calendar';
import { allRules } from '../rules';
import { groupBy, unique } from '../util/collections';

const ENGINES: Record<EngineName, string> = { helm3: 'Helm 3', helm4: 'Helm 4', argocd: 'Argo CD', flux: 'Flux' };

const CONSEQUENCES: Partial<Record<Effect, string>> = {
  rejected: 'be rejected',
  'data-loss': 'lose data',
  regression: 'break something of yours',
};

/** Commands that look at one state or at a project's history, not at an upgrade. */
const NOT_UPGRADES = new Set(['scan', 'policy']);

const titles = new Map(allRules.map((rule) => [rule.id, rule.title]));

export function titleOf(rule: string): string {
  return titles.get(rule) ?? rule;
}

/** `1.4.0 → 2.0.0`. In an audit of a change, a version that stays is given once. */
export function describeVersions({ from, to, action }: Target): string {
  return (action && from === to ? [to] : [from, to]).filter(Boolean).join(' → ');
}

/** In an audit of a change: `added`, `image shop:1 → 2`. */
export function describeAction({ action, summary, unapplied }: Target): string | undefined {
  return action && `${summary ?? action}${unapplied ? ' (nothing in the repo applies it)' : ''}`;
}

/** `shop 1.4.0 → 2.0.0 (Helm 4, server-side apply, Kubernetes 1.34.3)` */
export function describeTarget(target: Target): string {
  const { name, engine, serverSide, kubeVersion, scanned } = target;
  const versions = describeVersions(target);
  const apply = serverSide === undefined ? undefined : `${serverSide ? 'server' : 'client'}-side apply`;
  const setting = [
    engine && ENGINES[engine],
    apply,
    kubeVersion && `Kubernetes ${kubeVersion}`,
    scanned && describeScanned(scanned),
  ]
    .filter(Boolean)
    .join(', ');
  return [name, versions, setting && `(${setting})`].filter(Boolean).join(' ');
}

/** For a table of targets: each assumption once, with its targets unless it holds for all. A list judges no release. */
export function describeAssumptions({ targets, audit }: Report): string[] {
  if (audit?.mode === '--list') return [];
  const held = targets.flatMap(({ name, assumed = [] }) => assumed.map((what) => ({ name, what })));
  return [...groupBy(held, ({ what }) => what)].map(([what, group]) => {
    const names = unique(group.map(({ name }) => name));
    return `Assumed${names.length < targets.length ? ` for ${listOf(names, 3)}` : ''}: ${what}`;
  });
}

/** `scanned 3 Helm releases, 120 objects and 2 Nodes in all namespaces` */
function describeScanned({ namespace, releases, objects, nodes }: Scanned): string {
  const counts = [counted(releases, 'Helm release'), counted(objects, 'object')];
  if (nodes !== undefined) counts.push(counted(nodes, 'Node'));
  return `scanned ${listOf(counts)} in ${namespace ? `namespace ${namespace}` : 'all namespaces'}`;
}

/** `audit of 3f9c1e0 against origin/main (7b52d86)`, `audit --to minor of 3f9c1e0` */
export function describeAudit({ mode, commit, base }: AuditSubject): string {
  const from = base && shortCommit(base.commit);
  const against = base && (base.commit.startsWith(base.ref) ? from : `${base.ref} (${from})`);
  const flag = against || mode === 'scan' ? '' : mode;
  return ['audit', flag, commit && `of ${shortCommit(commit)}`, against && `against ${against}`]
    .filter(Boolean)
    .join(' ');
}

/** `1 error, 2 warnings, 1 waived` */
export function describeCounts({ findings, notChecked }: Pick<Report, 'findings' | 'notChecked'>): string {
  const open = (severity: Finding['severity']): number =>
    findings.filter((finding) => !finding.waived && finding.severity === severity).length;
  const counts = [
    counted(open('error'), 'error'),
    counted(open('warning'), 'warning'),
    counted(open('info'), 'note'),
    `${findings.filter((finding) => finding.waived).length} waived`,
    `${notChecked.length} not checked`,
  ];
  return counts.filter((count) => !count.startsWith('0 ')).join(', ');
}

/** The closing line, after the verdict's own word. */
export function describeDecision(report: Report): string {
  const counts = describeCounts(report);
  // A wrong base or folder passes too, and must not look like a change that was checked.
  const isIdle = report.audit?.base && report.verdict === 'pass' && report.targets.length === 0;
  const more = isIdle ? ' No target that was audited differs from the base.' : describeBump(report);
  return `${decisionOf(report)}${counts && ` (${counts})`}.${more}`;
}

/** Under `policy`. Where the version is high enough, a failure has another reason, and must not seem to be this one. */
function describeBump({ requiredBump, targets: [target] }: Report): string {
  if (!requiredBump) return '';
  if (requiredBump === 'none') return ' No public surface changes.';
  const { from, to } = target ?? {};
  return from && to && isAtLeastBump(bumpBetween(from, to), requiredBump)
    ? ` ${to} is a large enough step for these changes (${requiredBump}).`
    : ` The changes need a ${requiredBump} release.`;
}

function decisionOf({ verdict, command, findings, targets }: Report): string {
  if (verdict === 'incomplete') return 'something that the answer depends on could not be checked';
  const errors = findings.filter((finding) => !finding.waived && finding.severity === 'error');
  if (verdict === 'pass') return errors.length > 0 ? 'errors do not fail this run' : 'nothing found that blocks';

  if (command === 'policy' && errors.length > 0)
    return unique(errors.map(({ rule }) => titleOf(rule).replace(/^./, (first) => first.toLowerCase()))).join('; ');

  const isUpgrade = !NOT_UPGRADES.has(command) && targets.some((target) => target.from ?? target.objects);
  const counts = Object.entries(CONSEQUENCES)
    .map(([effect, consequence]) => {
      const harmed = unique(errors.filter((finding) => finding.effect === effect).map(({ target }) => target));
      return { consequence, count: harmed.length };
    })
    .filter(({ count }) => count > 0);
  if (!isUpgrade || counts.length === 0) return 'fix or waive what was found';
  const subject = command === 'rollback' ? 'this rollback' : 'this upgrade';
  const when = targets.some(({ plan }) => plan) ? 'at the newest version, ' : '';
  if (targets.length === 1) return `${when}${subject} would ${listOf(counts.map(({ consequence }) => consequence))}`;
  const clauses = counts.map(
    ({ consequence, count }, index) =>
      `${count}${index === 0 ? ` of ${targets.length} targets` : ''} would ${consequence}`,
  );
  return when + listOf(clauses);
}
