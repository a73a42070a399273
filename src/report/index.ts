import type { Report } from '../model/report';
import { formatGithub } from './github';
import { formatGitlab } from './gitlab';
import { formatHtml } from './html';
import { formatJson } from './json';
import { formatJunit } from './junit';
import { withBriefLists } from './long-lists';
import { formatMarkdown } from './markdown';
import type { FormatOptions } from './options';
import { formatSarif } from './sarif';
import { formatText } from './text';

type Formatter = (report: Report, options?: FormatOptions) => string;

function brief(format: Formatter): Formatter {
  return (report, options) => format(options?.verbose ? report : withBriefLists(report), options);
}

export const FORMATS = {
  text: brief(formatText),
  json: formatJson,
  markdown: brief(formatMarkdown),
  sarif: formatSarif,
  junit: formatJunit,
  github: brief(formatGithub),
  gitlab: formatGitlab,
  html: formatHtml,
} satisfies Record<string, Formatter>;

export type Format = keyof typeof FORMATS;
