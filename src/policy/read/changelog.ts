import { dateIn, proseLinesOf, versionIn } from '../mentions';
import type { ChangelogSection, TextFile } from '../release';

/** The releases of a changelog in the style of Keep a Changelog or release-please, newest first as written. */
export function parseChangelog({ file, text }: TextFile): ChangelogSection[] {
  const sections: (ChangelogSection & { deprecated: string[]; removed: string[] })[] = [];
  let entries: string[] | undefined;
  for (const [index, line] of proseLinesOf(text).entries()) {
    const heading = /^#{1,4}\s+(.*)/.exec(line)?.[1]?.replace(/\]\([^)]*\)/g, ']');
    if (heading === undefined) {
      if (entries) addLine(entries, line);
    } else if (/^\W*deprecat/i.test(heading)) entries = sections.at(-1)?.deprecated;
    else if (/^\W*remov/i.test(heading)) entries = sections.at(-1)?.removed;
    else {
      entries = undefined;
      if (!versionIn(heading) && !/^\W*unreleased/i.test(heading)) continue;
      const location = { file, line: index + 1 };
      sections.push({ version: versionIn(heading), date: dateIn(heading), location, deprecated: [], removed: [] });
    }
  }
  return sections;
}

/** A bullet starts an entry, and any other line continues one. */
function addLine(entries: string[], line: string): void {
  const bullet = /^\s*[-*+]\s+(.*)/.exec(line)?.[1];
  if (bullet !== undefined) entries.push(bullet);
  else if (line.trim()) entries.push(`${entries.pop() ?? ''} ${line.trim()}`.trim());
}
