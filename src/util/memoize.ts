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

/** The entry for `key`, which is computed and kept the first time. */
export function once<Key, Value>(known: Map<Key, Value>, key: Key, compute: () => Value): Value {
  if (!known.has(key)) known.set(key, compute());
  return known.get(key) as Value;
}
