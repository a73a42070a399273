import { revisedAt } from '../../src/fix/places';
import { revisionOf } from '../../src/fix/revision';
import { parseYaml } from '../../src/yaml/parse';

export const at = (path) => path.split('.').map((step) => (/^\d+$/.test(step) ? Number(step) : step));
export const move = (from, to, more = {}) => ({ op: 'move', from: at(from), to: at(to), ...more });
export const set = (path, value) => ({ op: 'set', path: at(path), value });
export const remove = (path) => ({ op: 'remove', path: at(path) });
export const commentOut = (path) => ({ op: 'comment-out', path: at(path), reason: 'refused' });
export const convert = (from, to, as) => ({ op: 'convert', from: [from].flat().map(at), to: at(to), as });

/** A values file after some edits. */
export function rewritten(text, ...edits) {
  return revisedAt(text, [{ document: 0, path: [] }], revisionOf(parseYaml(text, ''), edits));
}
