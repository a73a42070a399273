import { createHash } from 'node:crypto';
import { version } from '../../../package.json';
import type { Report } from '../../model/report';
import { isFleet } from '../fleet';
import { Markup, markup } from '../markup';
import { describeAudit, describeCounts } from '../summary';
import { targetSummariesOf } from '../target-summaries';
import { SCRIPT, STYLES } from './assets';
import { changesSection } from './changes';
import { filterForm, menusOf } from './filters';
import { FINDING_FACETS, findingsSection } from './findings';
import { fixesSection } from './fixes';
import { TARGET_FACETS, fleetSection } from './fleet';
import { notesSection } from './notes';
import { addedWaiversSection, gapsSection, overview } from './overview';
import { timelineSection } from './timeline';

/** One file that loads nothing. It is complete without its script, which only filters, copies and moves the focus. */
export function formatHtml(report: Report): string {
  const summaries = targetSummariesOf(report);
  const audit = report.audit && describeAudit(report.audit);
  const outcome = [`hermes-check: ${report.verdict}`, describeCounts(report)].filter(Boolean).join(', ');
  const title = audit ? `${outcome} · ${audit}` : outcome;
  const menus = [isFleet(summaries) && menusOf(TARGET_FACETS, summaries), menusOf(FINDING_FACETS, report.findings)];
  const hasLists =
    isFleet(summaries) ||
    report.findings.length > 0 ||
    report.targets.some(({ changes, notes }) => notes ?? changes?.length);
  const policy = `default-src 'none'; base-uri 'none'; form-action 'none'; style-src ${hashOf(STYLES)}; script-src ${hashOf(SCRIPT)}`;
  return markup`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8">
        <meta http-equiv="Content-Security-Policy" content="${policy}">
        <meta name="viewport" content="width=device-width, initial-scale=1">
        <title>${title}</title>
        <style>${new Markup(STYLES)}</style>
        <script>${new Markup(SCRIPT)}</script>
      </head>
      <body>
        <header class="masthead">
          <span><b>hermes-check</b> ${audit ?? report.command}${report.shard && `, shard ${report.shard.index} of ${report.shard.count}`}</span>
          <button type="button" id="theme" class="scripted">Light / dark</button>
        </header>
        <main>
          ${overview(report, summaries)}
          ${addedWaiversSection(report)}${gapsSection(report, true)}${fixesSection(report)}
          ${hasLists && filterForm(menus)}
          ${isFleet(summaries) && fleetSection(summaries)}
          ${timelineSection(report.findings)}
          ${findingsSection(report)}
          ${notesSection(report.targets)}
          ${changesSection(report.targets)}
          ${gapsSection(report, false)}
        </main>
        <p id="notice" class="callout warning" role="status"></p>
        <footer>
          <span class="scripted"><kbd>/</kbd> search <kbd>j</kbd><kbd>k</kbd> next and previous finding <kbd>Enter</kbd> open <kbd>Esc</kbd> clear filters</span>
          <span>hermes-check ${version}</span>
        </footer>
      </body>
    </html>
  `.source;
}

function hashOf(source: string): string {
  return `'sha256-${createHash('sha256').update(source).digest('base64')}'`;
}
