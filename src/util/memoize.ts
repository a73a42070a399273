/** Computes once for each object. It lets several rules share one analysis of an Upgrade and stay pure. */
export function memoize<Key extends object, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const known = new WeakMap<Key, { value: Value }>();
  return (key) => {
    const entry = known.get(key) ?? { value: compute(key) };
    known.set(key, entry);
    return entry.value;
  };
}

/** Computes on first use. */
export function lazy<Value>(compute: () => Value): () => Value {
  let entry: { value: Value } | undefined;
  return () => (entry ??= { value: compute() }).value;
}
