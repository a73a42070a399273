import { versionOf } from '../model/resource';
import type { Surface } from './release';

const SUCCESSOR = /\b(?:replaced|superseded|renamed|use|instead|in favou?r of|see)\b|→|->/i;

export function versionIn(text: string): string | undefined {
  return /(?<![\w.])v?(\d+\.\d+(?:\.\d+)?(?:-(?:alpha|beta|rc)[\w.]*\w)?)/.exec(text)?.[1];
}

export function dateIn(text: string): string | undefined {
  return /\b\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01])\b/.exec(text)?.[0];
}

/** A Markdown file's lines, with those of its code blocks left blank. */
export function proseLinesOf(markdown: string): string[] {
  let inCodeBlock = false;
  return markdown.split(/\r\n?|\n/).map((line) => {
    const isFence = /^\s*```/.test(line);
    if (isFence) inCodeBlock = !inCodeBlock;
    return isFence || inCodeBlock ? '' : line;
  });
}

export function codeSpansIn(markdown: string): string[] {
  return Array.from(markdown.matchAll(/`([^`]+)`/g), ([, span = '']) => span.trim());
}

/** What a sentence or a cell is about: without its asides, and without what it says to use instead. */
export function subjectOf(markdown: string): string {
  const plain = markdown.replace(/\[([^\]]*)\]\([^)]*\)/g, '$1');
  // Code spans are blanked to find the cuts, as a name may hold any of the words.
  const prose = plain.replace(/`[^`]*`/g, (span) => '`'.repeat(span.length));
  const firstName = prose.indexOf('`');
  const from = Math.max(firstName, 1);
  const successor = prose.slice(from).search(SUCCESSOR);
  const end = successor < 0 ? plain.length : from + successor;
  return plain.slice(0, end).replace(/(`[^`]*`)|\([^)]*\)/g, '$1');
}

/** The words of a text that could be names, each also without a leading kind or `.Values`. */
function namesIn(text: string): Set<string> {
  const words = text.replace(/\[\*?\]/g, '').match(/[\w*./-]+/g) ?? [];
  return new Set(
    words.flatMap((word) => {
      const name = word.replace(/^[-.*]+|[.*]+$/g, '');
      return [name, name.replace(/^[A-Z]\w*\./, '')];
    }),
  );
}

/** A test of whether a text names a surface as a whole: `spec.size` is not named by `spec.sizes` or `spec.size.max`. */
export function mentionsIn(text: string): (surface: Surface) => boolean {
  const names = namesIn(text);
  const parts = new Set([...names].flatMap((name) => [name, ...name.split('/')]));
  const namesField = /\b(?:spec|status)\.\w/.test(text);
  return ({ type, name, owner = '' }) => {
    if (type === 'warning')
      return (
        text.includes(name.slice(0, 40)) || codeSpansIn(text).some((span) => span.length > 15 && name.includes(span))
      );
    if (type === 'rbac-verb') return parts.has(name) && (parts.has(owner) || parts.has(owner.split('.')[0] ?? ''));
    if (type === 'metric-label') return names.has(name) && names.has(owner);
    if (type === 'api') return !namesField && (names.has(name) || names.has(versionOf(name)) || text.trim() === owner);
    return names.has(name.replace(/^-+|\[\]/g, ''));
  };
}
