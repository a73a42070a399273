import { promisify } from 'node:util';
import { constants, gzip } from 'node:zlib';
import { chartTree } from '../../model/chart';
import type { Release } from '../../model/upgrade';
import { defaultsOf } from '../../yaml/chart-values';

/** Records below this are safely under the 1 MiB that a Secret holds, so they are not measured exactly. */
const WORTH_MEASURING = 950_000;

const NOT_STORED_AS_FILES = new Set(['Chart.yaml', 'Chart.lock', 'values.yaml']);

/** The size of a release's record as Helm stores it: JSON, gzipped, in base64. Undefined when it is clearly small. */
export async function measureRecord({ chart, values, resources, hooks }: Release): Promise<number | undefined> {
  if (!chart) return undefined;
  const files = [...chart.files].filter(([name]) => !NOT_STORED_AS_FILES.has(name));
  const manifests = [...resources, ...hooks].map((resource) => resource.text ?? JSON.stringify(resource.body));
  const plainSize = [...files.map(([, bytes]) => bytes), ...manifests].reduce((sum, part) => sum + part.length, 0);
  if (inBase64(plainSize) < WORTH_MEASURING / 2) return undefined;

  const stored = {
    metadata: chart.metadata,
    files: files.map(([name, bytes]) => ({ name, data: Buffer.from(bytes).toString('base64') })),
    config: values.merged,
    manifest: manifests.join('---\n'),
  };
  const sizeOf = async (record: object, level: number): Promise<number> =>
    inBase64((await promisify(gzip)(JSON.stringify(record), { level })).length);
  if ((await sizeOf(stored, constants.Z_BEST_SPEED)) < WORTH_MEASURING) return undefined;
  return sizeOf({ ...stored, values: [...chartTree(chart)].map(defaultsOf) }, constants.Z_BEST_COMPRESSION);
}

function inBase64(bytes: number): number {
  return Math.ceil(bytes / 3) * 4;
}
