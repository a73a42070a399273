import { type Document, LineCounter, type Pair, isAlias, isMap, isNode, isScalar, isSeq, parseDocument } from 'yaml';
import type { Origin } from '../util/location';
import { lazy } from '../util/memoize';
import { resolvePlainScalar } from './scalars';

/** Lines cost a second, slower parse, so it waits until a finding asks for one. */
export function originOf(text: string, file: string, firstLine = 1): Origin {
  const parsed = lazy(() => {
    const lineCounter = new LineCounter();
    const document = parseDocument(text, { schema: 'failsafe', uniqueKeys: false, lineCounter });
    return { document, lineCounter, maps: new WeakMap<object, Map<string, Pair>>() };
  });
  return {
    file,
    lineOf(path) {
      const { document, lineCounter, maps } = parsed();
      let node: unknown = document.contents;
      let offset = startOf(node) ?? 0;
      for (const step of path) {
        node = resolved(node, document);
        const pair = typeof step === 'string' ? pairsOf(node, document, maps).get(step) : undefined;
        node = typeof step === 'number' && isSeq(node) ? node.items[step] : pair?.value;
        offset = startOf(pair ? pair.key : node) ?? offset;
      }
      return firstLine + lineCounter.linePos(offset).line - 1;
    },
  };
}

function startOf(node: unknown): number | undefined {
  return isNode(node) ? node.range?.[0] : undefined;
}

function resolved(node: unknown, document: Document): unknown {
  return isAlias(node) ? node.resolve(document) : node;
}

/** For each key, the entry that gives it its value: the last one, be it written here or merged in. */
function pairsOf(node: unknown, document: Document, known: WeakMap<object, Map<string, Pair>>): Map<string, Pair> {
  const pairs = (isMap(node) && known.get(node)) || new Map<string, Pair>();
  if (!isMap(node) || known.has(node)) return pairs;
  known.set(node, pairs);
  for (const pair of node.items) {
    const written = isScalar(pair.key) ? String(pair.key.value) : '';
    pairs.set(String(resolvePlainScalar(written)), pair).set(written, pair);
    if (written !== '<<') continue;
    for (const source of isSeq(pair.value) ? pair.value.items.toReversed() : [pair.value]) {
      pairsOf(resolved(source, document), document, known).forEach((merged, key) => pairs.set(key, merged));
    }
  }
  return pairs;
}
