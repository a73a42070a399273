/** A line of YAML in its surroundings. */
export interface OutlineLine {
  /** The keys that it is nested under. */
  readonly parents: readonly string[];
  /** The key that it starts with, if any. */
  readonly key?: string;
  /** Without its indentation and its list dash. */
  readonly text: string;
  readonly inList: boolean;
  /** The comment lines right above it. */
  readonly comments: readonly string[];
}

const LINE = /^(\s*)((?:- +)*)(.*)/;
const KEY = /^["']?([^\s"':#][^\s"':]{0,200})["']?:(?:\s|$)/;

/**
 * Reads YAML by its indentation alone. That is far quicker than parsing, keeps the comments, and sees into the
 * configuration files that a ConfigMap holds as text.
 */
export function* outlineOf(yaml: string): Generator<OutlineLine> {
  const open: { indent: number; parents: readonly string[]; inList: boolean }[] = [];
  let comments: string[] = [];
  for (const line of yaml.split('\n')) {
    const [, space = '', dashes = '', rest = ''] = LINE.exec(line) ?? [];
    const text = rest.trimEnd();
    if (text.startsWith('#')) {
      comments.push(text);
      continue;
    }
    if (text !== '') {
      const indent = space.length + dashes.length;
      while ((open.at(-1)?.indent ?? -1) >= indent) open.pop();
      const { parents = [], inList: nestedInList = false } = open.at(-1) ?? {};
      const [key, inList] = [KEY.exec(text)?.[1], nestedInList || dashes !== ''];
      yield { parents, key, text, inList, comments };
      if (key !== undefined) open.push({ indent, parents: [...parents, key], inList });
    }
    comments = [];
  }
}
