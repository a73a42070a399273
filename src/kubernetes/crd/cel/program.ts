import { Environment } from '@marcbachmann/cel-js';
import { lazy } from '../../../util/memoize';
import { registerLibrary } from './library';
import { translate } from './translate';
import { celEquals } from './values';

/** The server's own limit for one rule. Here a unit is an item that a loop visits or a concatenation copies. */
const COST_LIMIT = 1_000_000;

export interface Program {
  /** It reads `oldSelf`, so it judges a change and not a state. */
  readonly isTransition: boolean;
  readonly run: (variables: Record<string, unknown>) => unknown;
}

let spent = 0;

function metered(value: unknown): unknown {
  if (value instanceof Map) spent += value.size;
  else if (Array.isArray(value)) spent += value.length;
  else if (typeof value === 'string') spent += value.length / 10;
  assertAffordable();
  return value;
}

function assertAffordable(): void {
  if (spent > COST_LIMIT) throw new Error('it costs more than the limit');
}

function entriesOf(range: unknown): unknown[] {
  if (Array.isArray(range)) return range.map((item: unknown, index) => [BigInt(index), item]);
  return range instanceof Map ? [...range] : Object.entries(range as object);
}

/** Kubernetes' library, and the functions that `translate` calls. */
const environment = lazy(() =>
  registerLibrary(
    new Environment({ enableOptionalTypes: true, unlistedVariablesAreDyn: true, homogeneousAggregateLiterals: false }),
  )
    .registerFunction('_metered(dyn): dyn', metered)
    .registerFunction('_entries(dyn): dyn', entriesOf)
    .registerFunction('_equals(dyn, dyn): bool', celEquals),
);

const programs = new Map<string, Program>();

/** Throws for a rule that cannot be parsed, and `run` for one that cannot be evaluated. */
export function compile(rule: string): Program {
  const program = programs.get(rule) ?? programOf(rule);
  programs.set(rule, program);
  return program;
}

/** The type that an expression has whatever its variables hold, when that is a scalar one. */
export function scalarTypeOf(expression: string): string | undefined {
  const { valid, type = '' } = environment().check(expression);
  return valid && /^(?:bool|bytes|double|u?int|string)$/.test(type) ? type : undefined;
}

function programOf(rule: string): Program {
  const { source, variables } = translate(environment().parse(rule).ast);
  const evaluate = environment().parse(source);
  return {
    isTransition: variables.has('oldSelf'),
    run(context) {
      spent = 0;
      const result: unknown = evaluate(context);
      // `||` and `exists` swallow errors, the one about the limit included.
      assertAffordable();
      return result;
    },
  };
}
