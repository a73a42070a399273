import { type Json, type JsonObject, asObject, asString, objectsIn, own, stringsIn } from '../util/json';

/** One condition of a label selector. */
export interface Requirement {
  readonly key: string;
  readonly operator: string;
  readonly values: readonly string[];
}

/** Reads both spellings: `matchLabels` with `matchExpressions`, and a Service's plain map. */
export function requirementsOf(selector: Json | undefined): Requirement[] {
  const { matchLabels, matchExpressions, ...plain } = asObject(selector);
  const equalities = Object.entries({ ...plain, ...asObject(matchLabels) }).flatMap(([key, value]) =>
    typeof value === 'string' ? [{ key, operator: 'In', values: [value] }] : [],
  );
  const expressions = objectsIn(matchExpressions).map(({ key, operator, values }) => ({
    key: asString(key) ?? '',
    operator: asString(operator) ?? '',
    values: stringsIn(values),
  }));
  return [...equalities, ...expressions];
}

export function meets(labels: JsonObject, { key, operator, values }: Requirement): boolean {
  const value = asString(own(labels, key));
  if (operator === 'Exists') return value !== undefined;
  if (operator === 'DoesNotExist') return value === undefined;
  const isListed = value !== undefined && values.includes(value);
  return operator === 'NotIn' ? !isListed : isListed;
}

export function meetsAll(labels: JsonObject, requirements: readonly Requirement[]): boolean {
  return requirements.every((requirement) => meets(labels, requirement));
}

/** As kubectl spells it: `app=shop`, `tier in (web, api)`, `!canary`. */
export function describeRequirement({ key, operator, values }: Requirement): string {
  if (operator === 'Exists') return key;
  if (operator === 'DoesNotExist') return `!${key}`;
  if (values.length === 1) return `${key}${operator === 'NotIn' ? '!=' : '='}${values.join()}`;
  return `${key} ${operator.toLowerCase()} (${values.join(', ')})`;
}
