import type { SyntaxNode } from '@lezer/common';
import { parser } from '@prometheus-io/lezer-promql';
import { isDefined, unique } from '../util/collections';

export interface Matcher {
  readonly label: string;
  /** `=`, `!=`, `=~` or `!~`. */
  readonly operator: string;
  readonly value: string;
}

/** `http_requests_total{code="500"}`. */
export interface Selector {
  /** However it is spelt: in front, quoted, or as `__name__`. Several for `__name__=~"a|b"`; none for other patterns. */
  readonly metrics: readonly string[];
  readonly matchers: readonly Matcher[];
}

/** A label in `by`, `without`, `on`, `ignoring`, `group_left` or `group_right`. */
export interface Grouping {
  readonly label: string;
  /** The metrics that the clause applies to. */
  readonly metrics: readonly string[];
}

export interface Query {
  readonly metrics: readonly string[];
  readonly selectors: readonly Selector[];
  readonly groupings: readonly Grouping[];
}

const STRING = /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`[^`]*`|#.*/g;
const VARIABLE = /\$\{[^{}]*\}|\$\w+|\[\[[\w:]+\]\]/g;
const DURATION_CONTEXT = /\[[^[\]]*\]|\boffset\s+-?\w+/g;
const UNKNOWN = '__variable__';
const METRIC_NAME = /^[a-zA-Z_:][\w:]*$/;

/** What an expression reads. A name that a Grafana variable is part of is left out, and a log query reads nothing. */
export function parseQuery(expression: string): Query {
  const text = withoutVariables(expression);
  const selectors: { at: number; selector: Selector }[] = [];
  const groupingNodes: SyntaxNode[] = [];
  if (!text.replace(STRING, '').includes('|')) {
    parser.parse(text).iterate({
      enter({ name, from, node }) {
        if (name === 'VectorSelector') selectors.push({ at: from, selector: selectorOf(node, text) });
        if (name === 'GroupingLabels') groupingNodes.push(node);
      },
    });
  }
  const metricsBetween = (from: number, to: number): string[] =>
    unique(selectors.flatMap(({ at, selector }) => (from <= at && at < to ? selector.metrics : [])));
  return {
    metrics: metricsBetween(0, text.length),
    selectors: selectors.map(({ selector }) => selector),
    groupings: groupingNodes.flatMap((node) => {
      const grouped = node.parent?.parent ?? node;
      const metrics = metricsBetween(grouped.from, grouped.to);
      return labelsIn(node, text).map((label) => ({ label, metrics }));
    }),
  };
}

/** Outside strings, a variable becomes a duration where the grammar wants one, and a marked name elsewhere. */
function withoutVariables(expression: string): string {
  const stringOrVariable = new RegExp(`(${STRING.source})|${VARIABLE.source}`, 'g');
  return expression
    .replace(stringOrVariable, (_, string?: string) => string ?? UNKNOWN)
    .replace(DURATION_CONTEXT, (context) => context.replace(new RegExp(`\\w*${UNKNOWN}\\w*`, 'g'), '1m'));
}

function selectorOf(node: SyntaxNode, text: string): Selector {
  const braces = node.getChild('LabelMatchers');
  const matchers = ['UnquotedLabelMatcher', 'QuotedLabelMatcher']
    .flatMap((type) => braces?.getChildren(type) ?? [])
    .map((matcher) => matcherOf(matcher, text))
    .filter(isDefined);
  const spelt = [node.getChild('Identifier'), braces?.getChild('QuotedLabelName')];
  const names = [
    ...spelt.flatMap((name) => (name ? [contentOf(name, text)] : [])),
    ...matchers.flatMap(namesMatchedBy),
  ];
  return {
    metrics: names.filter(isKnown),
    matchers: matchers.filter(({ label }) => label !== '__name__'),
  };
}

function matcherOf(node: SyntaxNode, text: string): Matcher | undefined {
  const [label] = labelsIn(node, text);
  const operator = node.getChild('MatchOp');
  const value = node.getChild('StringLiteral');
  if (label === undefined || !operator || !value) return undefined;
  return { label, operator: contentOf(operator, text), value: contentOf(value, text) };
}

function namesMatchedBy({ label, operator, value }: Matcher): string[] {
  if (label !== '__name__' || operator.startsWith('!')) return [];
  if (operator === '=') return [value];
  const names = value.replace(/^\((.*)\)$/, '$1').split('|');
  return names.some((name) => /[()]/.test(name)) ? [] : names.filter((name) => METRIC_NAME.test(name));
}

function labelsIn(node: SyntaxNode, text: string): string[] {
  return [...node.getChildren('LabelName'), ...node.getChildren('QuotedLabelName')]
    .map((label) => contentOf(label, text))
    .filter(isKnown);
}

function isKnown(name: string): boolean {
  return !name.includes(UNKNOWN) && !name.includes('$');
}

/** A node's text, without the quotes and escapes of a string. */
function contentOf(node: SyntaxNode, text: string): string {
  const written = text.slice(node.from, node.to);
  if (written.startsWith('`')) return written.slice(1, -1);
  return /^["']/.test(written) ? written.slice(1, -1).replace(/\\(["'\\])/g, '$1') : written;
}
