import { availableParallelism } from 'node:os';
import pLimit from 'p-limit';

/** Maps in parallel, by default one item a core, and keeps the order. */
export function mapParallel<Item, Result>(
  items: Iterable<Item>,
  work: (item: Item) => Promise<Result>,
  concurrency = availableParallelism(),
): Promise<Result[]> {
  return pLimit(concurrency).map(items, work);
}
