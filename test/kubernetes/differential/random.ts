/** A small seeded generator (Park and Miller's), so that a run can be repeated. */
export function randomOf(seed) {
  let state = ((seed * 7919) % 2147483646) + 1;
  const next = () => (state = (state * 48271) % 2147483647) / 2147483647;
  return {
    chance: (probability) => next() < probability,
    below: (limit) => Math.floor(next() * limit),
    pick: (items) => items[Math.floor(next() * items.length)],
  };
}
