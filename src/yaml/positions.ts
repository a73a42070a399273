import { type Document, LineCounter, type Pair, isAlias, isMap, isNode, isScalar, isSeq, parseDocument } from 'yaml';
import type { Origin } from '../model/location';
import { lazy } from '../model/memoize';
import { resolvePlainScalar } from './scalars';

/** Lines cost a second, slower parse, so it waits until a finding asks for one. */
export function originOf(text: string, file: string, firstLine = 1): Origin {
  const parsed = lazy(() => {
    const lineCounter = new LineCounter();
    return { lineCounter, document: parseDocument(text, { schema: 'failsafe', uniqueKeys: false, lineCounter }) };
  });
  return {
    file,
    lineOf(path) {
      const { document, lineCounter } = parsed();
      let node: unknown = document.contents;
      let offset = startOf(node) ?? 0;
      for (const step of path) {
        node = resolved(node, document);
        const pair = typeof step === 'string' ? pairOf(node, step, document) : undefined;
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

/** The entry that gives `key` its value: the last one, be it written here or merged in. */
function pairOf(node: unknown, key: string, document: Document): Pair | undefined {
  if (!isMap(node)) return undefined;
  for (const pair of node.items.toReversed()) {
    const written = isScalar(pair.key) ? String(pair.key.value) : '';
    if (written === key || String(resolvePlainScalar(written)) === key) return pair;
    if (written !== '<<') continue;
    for (const source of isSeq(pair.value) ? pair.value.items : [pair.value]) {
      const merged = pairOf(resolved(source, document), key, document);
      if (merged) return merged;
    }
  }
  return undefined;
}
