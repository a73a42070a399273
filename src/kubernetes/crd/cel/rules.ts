import { EvaluationError, Optional } from '@marcbachmann/cel-js';
import { messageOf } from '../../../util/errors';
import { type JsonObject, asString, objectsIn } from '../../../util/json';
import type { Field } from '../fields';
import { VALIDATIONS } from '../schema';
import type { Violation } from '../violation';
import { compile } from './program';
import { celValueOf } from './values';

/** What the `x-kubernetes-validations` of one field refuse. */
export function* ruleViolations(field: Field): Generator<Violation> {
  if (field.value === null) return;
  for (const validation of objectsIn(field.schema[VALIDATIONS])) {
    const violation = violationOf(validation, field);
    if (violation) yield violation;
  }
}

function violationOf(validation: JsonObject, { value, stored, schema, path }: Field): Violation | undefined {
  const rule = ruleText(validation);
  try {
    const { isTransition, run } = compile(asString(validation.rule) ?? '');
    const old = isTransition && stored != null ? celValueOf(stored, schema) : undefined;
    const isOptional = validation.optionalOldSelf === true;
    if (isTransition && old === undefined && !isOptional) return undefined;
    if (holds(() => run({ self: celValueOf(value, schema), oldSelf: isOptional ? Optional.of(old) : old }))) {
      return undefined;
    }
    return {
      kind: old === undefined ? 'rule' : 'transition',
      path: [...path, ...(asString(validation.fieldPath)?.match(/(?<=\[')[^']+(?='\])|(?<=\.)[\w-]+/g) ?? [])],
      problem: `must pass the rule ${describeRule(validation)}`,
    };
  } catch (error) {
    // The library's own words for a failed evaluation may quote a value.
    const reason = error instanceof EvaluationError ? error.code.replaceAll('_', ' ') : messageOf(error).split('\n')[0];
    return { kind: 'unknown', path, problem: `has the rule "${rule}", which could not be evaluated: ${reason}` };
  }
}

/** The server refuses an object when a rule reads a field that is unset. Any other error may be this model's own. */
function holds(evaluate: () => unknown): boolean {
  try {
    return evaluate() === true;
  } catch (error) {
    if (error instanceof EvaluationError && error.code === 'no_such_key') return false;
    throw error;
  }
}

/** A validation's expression on one line. */
export function ruleText(validation: JsonObject): string {
  return (asString(validation.rule) ?? '').replace(/\s+/g, ' ').trim();
}

const LONGEST_SHOWN = 160;

/** The expression, which names the fields, and its message. `messageExpression` may print values, so it is left out. */
export function describeRule(validation: JsonObject): string {
  const rule = ruleText(validation);
  const shown = `\`${rule.length > LONGEST_SHOWN ? `${rule.slice(0, LONGEST_SHOWN)}…` : rule}\``;
  const message = asString(validation.message)?.replace(/\s+/g, ' ').trim();
  return message ? `${shown} (${message})` : shown;
}
