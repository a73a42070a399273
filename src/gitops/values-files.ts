import { toLayer } from '../declarations/values';
import type { ValuesInput, ValuesLayer } from '../model/values';
import { readText } from '../sources/files';
import { type Place, nameIn } from '../sources/tree';
import { parseDocuments } from '../yaml/documents';

export function readValuesFile({ tree, path }: Place): ValuesLayer[] {
  return parseDocuments(readText(path), nameIn(tree, path)).map(toLayer);
}

export function asInputs(layers: readonly ValuesLayer[]): ValuesInput[] {
  return layers.map(({ values, origin }) => ({ kind: 'inline', values, origin }));
}
