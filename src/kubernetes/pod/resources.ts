import { type Json, type JsonObject, asObject, objectsIn } from '../../util/json';
import { memoize } from '../../util/memoize';
import { valueAt } from '../../util/path';
import { formatQuantity, parseQuantity } from '../quantity';
import type { Pod } from './pod';

/** By resource name, in thousandths. */
export type Amounts = ReadonlyMap<string, bigint>;

export const ONE = 1000n;

export function amountsIn(list: Json | undefined): Amounts {
  return new Map(
    Object.entries(asObject(list)).flatMap(([name, quantity]) => {
      const amount = parseQuantity(quantity);
      return amount === undefined ? [] : [[name, amount]];
    }),
  );
}

function combine(all: readonly Amounts[], join: (a: bigint, b: bigint) => bigint): Amounts {
  const result = new Map<string, bigint>();
  for (const amounts of all)
    for (const [name, amount] of amounts) result.set(name, join(result.get(name) ?? 0n, amount));
  return result;
}

function sumOf(...all: readonly Amounts[]): Amounts {
  return combine(all, (a, b) => a + b);
}

/** As people write it: memory in binary units where those are exact. */
export function describeAmount(amount: bigint): string {
  return amount === 0n ? '0' : formatQuantity(amount);
}

/** The most that the containers need at one time: init containers run one by one, beside the sidecars before them. */
function peakOf(spec: JsonObject, side: 'requests' | 'limits'): Amounts {
  const own = (container: JsonObject): Amounts => amountsIn(valueAt(container, ['resources', side]));
  const moments: Amounts[] = [];
  let sidecars: Amounts = new Map();
  for (const container of objectsIn(spec.initContainers)) {
    const running = sumOf(sidecars, own(container));
    moments.push(running);
    if (container.restartPolicy === 'Always') sidecars = running;
  }
  return combine([...moments, sumOf(sidecars, ...objectsIn(spec.containers).map(own))], (a, b) => (a > b ? a : b));
}

/** What the pod asks for as a whole, without its runtime's overhead. The pod's own `resources` beat its containers'. */
export const totalsOf = memoize(({ spec }: Pick<Pod, 'spec'>): { requests: Amounts; limits: Amounts } => {
  const { requests, limits } = asObject(spec.resources);
  return {
    requests: new Map([...amountsIn(limits), ...peakOf(spec, 'requests'), ...amountsIn(requests)]),
    limits: new Map([...peakOf(spec, 'limits'), ...amountsIn(limits)]),
  };
});

/** What the pod takes of a node, and of a quota. */
export const requestsOf = memoize((pod: Pick<Pod, 'spec'>): Amounts =>
  sumOf(totalsOf(pod).requests, amountsIn(pod.spec.overhead), new Map([['pods', ONE]])),
);

export function limitsOf(pod: Pod): Amounts {
  const { limits } = totalsOf(pod);
  return sumOf(limits, new Map([...amountsIn(pod.spec.overhead)].filter(([name]) => limits.get(name))));
}

export function hasOwnResources({ spec }: Pod): boolean {
  const { requests, limits } = asObject(spec.resources);
  return amountsIn(requests).size + amountsIn(limits).size > 0;
}
