/** A heading of a Markdown file, with all that stands below it. */
export interface Section {
  /** Without links, images and emphasis. */
  readonly heading: string;
  readonly level: number;
  readonly line: number;
  /** The line after its last, where a heading of its own level or a higher one starts. */
  readonly end: number;
}

export function sectionsOf(lines: readonly string[]): Section[] {
  const headings: Omit<Section, 'end'>[] = [];
  let fence: string | undefined;
  for (const [line, text] of lines.entries()) {
    const marker = /^\s*(`{3,}(?=[^`]*$)|~{3,})/.exec(text)?.[1];
    const closes = fence !== undefined && marker?.startsWith(fence) && marker === text.trim();
    fence = closes ? undefined : (fence ?? marker);
    const heading = fence || marker ? undefined : headingOf(text, lines[line + 1] ?? '');
    if (heading) headings.push({ ...heading, line });
  }
  return headings.map((heading, index) => {
    const following = headings.find(({ level }, other) => other > index && level <= heading.level);
    return { ...heading, end: following?.line ?? lines.length };
  });
}

function headingOf(text: string, below: string): Pick<Section, 'heading' | 'level'> | undefined {
  const hashes = /^#{1,6}(?=\s)/.exec(text)?.[0];
  if (hashes) return { heading: plainText(text.slice(hashes.length)), level: hashes.length };
  const isUnderlined = /^\w/.test(text) && /^(?:={3,}|-{3,})\s*$/.test(below);
  return isUnderlined ? { heading: plainText(text), level: below.startsWith('=') ? 1 : 2 } : undefined;
}

function plainText(markdown: string): string {
  return markdown
    .replace(/!\[[^[\]]*\]\([^()]*\)|(?<=\])\([^()]*\)|<\/?[a-z][^<>]*>|:[a-z_]+:/g, '')
    .replace(/[[\]`]|\*\*/g, '')
    .replace(/\s+/g, ' ')
    .trim();
}
