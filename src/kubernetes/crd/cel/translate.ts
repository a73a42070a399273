import type { ASTNode } from '@marcbachmann/cel-js';

const LOOPS = new Set(['all', 'exists', 'exists_one', 'map', 'filter']);
/** The loops that take a key and a value, and the plain loop that does the work of each. */
const TWO_VARIABLE_LOOPS = new Map([
  ['all', 'all'],
  ['exists', 'exists'],
  ['exists_one', 'exists_one'],
  ['existsOne', 'exists_one'],
  ['transformList', 'map'],
]);
const NAMESPACED = new Set(['sets.contains', 'sets.equivalent', 'sets.intersects', 'ip.isCanonical']);
const ESCAPES = new Map([
  ['underscores', '__'],
  ['dot', '.'],
  ['dash', '-'],
  ['slash', '/'],
]);

/**
 * Rewrites a rule so that the CEL library evaluates it as Kubernetes does: with RE2, escaped field names, `has` on any
 * expression, two-variable loops, unordered lists and a bound on cost.
 */
export function translate(root: ASTNode): { source: string; variables: Set<string> } {
  const variables = new Set<string>();
  const list = (nodes: readonly ASTNode[]): string => nodes.map(print).join(', ');

  function print(node: ASTNode): string {
    switch (node.op) {
      case 'value':
        return node.input.slice(node.start, node.end);
      case 'id':
        variables.add(node.args);
        return node.args;
      case '.':
        return isTypeName(node)
          ? node.input.slice(node.start, node.end)
          : `${print(node.args[0])}[${keyOf(node.args[1])}]`;
      case '.?':
        return `${print(node.args[0])}[?${keyOf(node.args[1])}]`;
      case '[]':
      case '[?]':
        return `${print(node.args[0])}${node.op.slice(0, -1)}${print(node.args[1])}]`;
      case 'call':
        return printCall(...node.args);
      case 'rcall':
        return printMethod(...node.args);
      case 'list':
        return `[${list(node.args)}]`;
      case 'map':
        return `{${node.args.map(([key, value]) => `${print(key)}: ${print(value)}`).join(', ')}}`;
      case '?:':
        return `(${print(node.args[0])} ? dyn(${print(node.args[1])}) : dyn(${print(node.args[2])}))`;
      case '!_':
      case '-_':
        return `(${node.op[0]}${print(node.args)})`;
      case '==':
        return `_equals(${list(node.args)})`;
      case '!=':
        return `(!_equals(${list(node.args)}))`;
      case '+':
        return `_metered(${node.args.map(print).join(' + ')})`;
      default:
        return `(${node.args.map(print).join(` ${node.op} `)})`;
    }
  }

  function printCall(name: string, args: ASTNode[]): string {
    const [first, ...rest] = args;
    if (name === 'has' && first?.op === '.') return `${print(first.args[0])}[?${keyOf(first.args[1])}].hasValue()`;
    return name === 'matches' && first ? printMethod(name, first, rest) : `${name}(${list(args)})`;
  }

  function printMethod(name: string, receiver: ASTNode, args: ASTNode[]): string {
    if (receiver.op === 'id' && NAMESPACED.has(`${receiver.args}.${name}`))
      return `${receiver.args}_${name}(${list(args)})`;
    const [key, value, ...bodies] = args;
    const loop = TWO_VARIABLE_LOOPS.get(name);
    if (loop && key && value && bodies.length > 0) {
      const bound = bodies.map(
        (body) => `cel.bind(${print(key)}, _entry[0], cel.bind(${print(value)}, _entry[1], ${print(body)}))`,
      );
      return `_entries(_metered(${print(receiver)})).${loop}(_entry, ${bound.join(', ')})`;
    }
    if (LOOPS.has(name)) return `_metered(${print(receiver)}).${name}(${list(args)})`;
    const call = `${print(receiver)}.${name === 'matches' ? '_matches' : name}(${list(args)})`;
    return name === 'replace' || name === 'join' ? `_metered(${call})` : call;
  }

  return { source: print(root), variables };
}

function isTypeName(node: ASTNode): boolean {
  return node.input.startsWith('google.protobuf.', node.start);
}

/** `max__dash__age` stands for `max-age`, and `__namespace__` for `namespace`. */
function keyOf(field: string): string {
  return JSON.stringify(field.replace(/__([a-z]+)__/g, (_, name: string) => ESCAPES.get(name) ?? name));
}
