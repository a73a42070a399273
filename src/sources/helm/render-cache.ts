import { createHash } from 'node:crypto';
import { type Chart, chartTree } from '../../model/chart';
import { sameJson } from '../../util/json';
import { memoize } from '../../util/memoize';
import type { ClusterView } from './fake-api-server';
import type { Rendering } from './template';

interface Remembered {
  readonly rendering: Rendering;
  /** What Helm asked the cluster, and what it was told. */
  readonly lookups: readonly {
    query: Parameters<ClusterView['find']>;
    found: Awaited<ReturnType<ClusterView['find']>>;
  }[];
}

/** The cache starts afresh after this much output. It holds Secrets, so it never goes to disk. */
const CACHED_TEXT = 16_000_000;

let cache = { renders: new Map<string, Promise<Remembered | undefined>>(), size: 0 };

/**
 * Renders the same input once in a process, as when several clusters run one release. `input` is all that decides the
 * output besides the chart and the cluster's objects. An earlier render holds if this cluster gives the same answers.
 */
export async function renderOnce(
  chart: Chart,
  input: unknown,
  view: ClusterView | undefined,
  render: (view: ClusterView | undefined) => Promise<Rendering>,
): Promise<Rendering> {
  const key = createHash('sha256').update(digestOf(chart)).update(JSON.stringify(input)).digest('hex');
  const earlier = cache.renders.has(key) && (await cache.renders.get(key));
  if (earlier && (await holdsFor(earlier, view))) return earlier.rendering;

  const lookups: Remembered['lookups'][number][] = [];
  const rendered = render(
    view && {
      ...view,
      async find(...query) {
        const found = await view.find(...query);
        lookups.push({ query, found });
        return found;
      },
    },
  );
  if (cache.size > CACHED_TEXT) cache = { renders: new Map(), size: 0 };
  // A run of Helm that failed says nothing about the next. Its own caller gets the error, below.
  cache.renders.set(
    key,
    rendered.then(
      (rendering) => ({ rendering, lookups }),
      () => undefined,
    ),
  );
  const rendering = await rendered;
  cache.size += rendering.output?.length ?? 0;
  return rendering;
}

async function holdsFor({ lookups }: Remembered, view: ClusterView | undefined): Promise<boolean> {
  const answers = await Promise.all(
    lookups.map(async ({ query, found }) => sameJson(await view?.find(...query), found)),
  );
  return !answers.includes(false);
}

const digestOf = memoize((top: Chart): Buffer => {
  const hash = createHash('sha256');
  for (const { files, subcharts } of chartTree(top)) {
    hash.update(`${files.size} ${subcharts.length}\n`);
    for (const [path, bytes] of files) hash.update(`${path} ${bytes.length}\n`).update(bytes);
  }
  return hash.digest();
});
