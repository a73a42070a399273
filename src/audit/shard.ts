import { createHash } from 'node:crypto';
import type { Shard } from '../model/report';

/** Reads `I/N`. CI matrices count from 1 and Indexed Jobs from 0, so 0 is another name for N. */
export function parseShard(text: string): Shard | undefined {
  const [index = NaN, count = NaN] = /^(\d{1,4})\/(\d{1,4})$/.exec(text)?.slice(1).map(Number) ?? [];
  return count >= 1 && index <= count ? { index: index || count, count } : undefined;
}

/** By its name alone, so that a target stays in its shard while others come and go. */
export function isInShard(target: string, shard: Shard | undefined): boolean {
  return !shard || (createHash('sha256').update(target).digest().readUInt32BE() % shard.count) + 1 === shard.index;
}
