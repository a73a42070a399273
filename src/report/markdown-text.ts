// Others' text, written so that GitHub and GitLab show it as it is.
import { printable } from './paint';

const LONGEST_LINE = 1500;
const WORD_JOINER = '&#8288;';

/** One line that makes no markup, link, mention, issue reference or quick action. */
export function plain(text: string): string {
  return oneLine(text)
    .replace(/[\\`*_~[\]<>&|$]|^[#+=/-]|(?<=^\d+)[.)](?= |$)|:(?=\/\/)|(?<=www)\./gi, '\\$&')
    .replace(/@(?=\w)|[#!](?=\d)/g, `$&${WORD_JOINER}`);
}

export function codeSpan(text: string): string {
  const line = oneLine(text);
  const fence = fenceFor(line, 1);
  const padding = fence.length > 1 ? ' ' : '';
  return `${fence}${padding}${line}${padding}${fence}`;
}

export function codeBlock(text: string, language = ''): string {
  const fence = fenceFor(text, 3);
  return `${fence}${language}\n${printable(text)}\n${fence}`;
}

function fenceFor(text: string, shortest: number): string {
  const runs = text.match(/`+/g) ?? [];
  return '`'.repeat(runs.reduce((length, run) => Math.max(length, run.length + 1), shortest));
}

function oneLine(text: string): string {
  const line = printable(text).replace(/\s+/g, ' ').trim();
  return line.length > LONGEST_LINE ? `${line.slice(0, LONGEST_LINE)}…` : line;
}
