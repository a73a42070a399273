import { gzipSync } from 'node:zlib';
import { Header } from 'tar/header';
import { Pax } from 'tar/pax';
import type { Chart } from '../../model/chart';
import { scratchFile } from '../scratch';

const BLOCK = 512;

/** Writes a chart to one scratch file, for Helm to render. That is far quicker than a folder of hundreds. */
export function packChart(chart: Chart): string {
  const archive = Buffer.concat([...entriesOf(chart, 'chart'), Buffer.alloc(2 * BLOCK)]);
  return scratchFile('chart.tgz', gzipSync(archive, { level: 0, chunkSize: 2 * archive.length }));
}

function* entriesOf(chart: Chart, folder: string): Generator<Uint8Array> {
  for (const [name, bytes] of chart.files) {
    // Helm leaves these out of a folder, and so out of any archive that it makes.
    if (name.startsWith('templates/.')) continue;
    const [path, block] = [`${folder}/${name}`, Buffer.alloc(BLOCK)];
    const needsPax = new Header({ path, size: bytes.length, type: 'File', mode: 0o644 }).encode(block);
    if (needsPax) yield new Pax({ path }).encode();
    yield* [block, bytes, Buffer.alloc(-bytes.length & (BLOCK - 1))];
  }
  for (const [index, subchart] of chart.subcharts.entries()) yield* entriesOf(subchart, `${folder}/charts/${index}`);
}
