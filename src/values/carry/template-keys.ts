// The keys that templates reach through `with`, `range` and variables.
import type { FieldPath } from '../../util/path';
import { type Token, actionsIn } from '../templates/syntax';

/** Stands for any key of a map. */
export const ANY_KEY = '*';

interface Scope {
  readonly dot?: FieldPath;
  readonly variables: Map<string, FieldPath | undefined>;
}

/** `isMap` tells what a `range` walks. The item of a list is step 0. */
export function keysReadBy(template: string, isMap: (path: FieldPath) => boolean | undefined): FieldPath[] {
  const found: FieldPath[] = [];
  const open: Scope[] = [];
  const top: Scope = { variables: new Map() };
  for (const { tokens } of actionsIn(template)) {
    const scope = open.at(-1) ?? top;
    const assignment = tokens.findIndex(({ text }) => text === ':=');
    const declared = tokens.slice(0, Math.max(assignment, 0)).filter(({ text }) => text.startsWith('$'));
    const paths = tokens
      .slice(assignment + 1)
      .flatMap((token) => [pathOf(token, scope) ?? []].filter((path) => path.length > 0));
    found.push(...paths);

    const [keyword, subject] = [tokens[0]?.text ?? '', paths[0]];
    const item = subject && [...subject, (isMap(subject) ?? declared.length > 1) ? ANY_KEY : 0];
    if (keyword === 'end') open.pop();
    else if (/^(?:if|with|range|define|block)$/.test(keyword)) {
      const dot = { if: scope.dot, with: subject, range: item }[keyword];
      open.push({ dot, variables: new Map(scope.variables) });
    }
    const variable = declared.at(-1)?.text;
    if (variable) (open.at(-1) ?? top).variables.set(variable, keyword === 'range' ? item : subject);
  }
  return found;
}

function pathOf({ text }: Token, { dot, variables }: Scope): FieldPath | undefined {
  const [head = '', ...fields] = text.split('.');
  if (!/^[.$][\w.]*$/.test(text)) return undefined;
  if (fields.includes('Values')) return fields.slice(fields.indexOf('Values') + 1);
  const base = head === '' ? dot : variables.get(head);
  return base && [...base, ...fields.filter(Boolean)];
}
