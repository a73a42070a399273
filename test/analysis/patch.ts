/** Applies the `fields` of an object's change, as a program that reads the JSON report would. */
export function patched(object, fields) {
  const copy = structuredClone(object);
  for (const { op, pointer, after } of fields) {
    const steps = pointer
      .split('/')
      .slice(1)
      .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
    const last = steps.pop();
    const parent = steps.reduce((value, step) => value[step], copy);
    if (Array.isArray(parent)) parent.splice(Number(last), op === 'add' ? 0 : 1, ...(op === 'remove' ? [] : [after]));
    else if (op === 'remove') delete parent[last];
    else parent[last] = after;
  }
  return copy;
}
