import { createHash } from 'node:crypto';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { stringsIn } from '../../util/json';
import { once } from '../../util/memoize';
import { withoutParsedText } from '../../yaml/errors';
import { onFile } from '../files';
import { type Finished, MissingProgram, complaintOf, failureOf, run } from '../process';
import { scratchFolder } from '../scratch';
import type { Stage } from './stage';

// Two revisions of a repo share most builds. They hold Secrets, so they are kept in memory alone.
const builds = new Map<string, Promise<Finished>>();

/** Kustomize's output for a stage, with each object's origin in an annotation. */
export async function runKustomize(stage: Stage): Promise<string> {
  const finished = await once(builds, stageDigest(stage), () => buildFiles(filesOf(stage)));
  if (finished.code === 0) return finished.stdout.toString();
  throw failureOf(finished, `Kustomize cannot build it: ${reasonOf(finished)}`, stage.kustomizations.get('0')?.origin);
}

/** Equal for two stages that build the same. */
export function stageDigest(stage: Stage): string {
  const hash = createHash('sha256');
  for (const [path, content] of filesOf(stage)) hash.update(`${path}\0${content.length}\0`).update(content);
  return hash.digest('hex');
}

function filesOf({ kustomizations, files }: Stage): Map<string, Uint8Array> {
  const contents = new Map([...files].map(([path, { content }]) => [path, content]));
  for (const [id, { value }] of kustomizations) {
    const buildMetadata = id === '0' ? [...stringsIn(value.buildMetadata), 'originAnnotations'] : value.buildMetadata;
    // One that has only lost its remote resources must not count as empty.
    const kustomization = { metadata: { name: 'staged' }, ...value, buildMetadata };
    contents.set(`${id}/kustomization.yaml`, Buffer.from(JSON.stringify(kustomization)));
  }
  return contents;
}

async function buildFiles(files: ReadonlyMap<string, Uint8Array>): Promise<Finished> {
  const root = scratchFolder();
  for (const [path, content] of files) {
    const file = join(root, path);
    onFile(file, () => {
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, content);
    });
  }
  const finished = await build(join(root, '0'));
  rmSync(root, { recursive: true });
  return { ...finished, stderr: finished.stderr.replaceAll(new RegExp(`${root}/\\d+/?`, 'g'), './') };
}

/** Plugins and Helm are off unless a flag turns them on. */
async function build(folder: string): Promise<Finished> {
  for (const [program, command] of [
    ['kustomize', 'build'],
    ['kubectl', 'kustomize'],
  ] as const) {
    try {
      return await run(program, [command, folder], { env: { GIT_ALLOW_PROTOCOL: 'none' } });
    } catch (error) {
      if (!(error instanceof MissingProgram)) throw error;
    }
  }
  throw new MissingProgram('neither kustomize nor kubectl was found; install one and put it on PATH');
}

/** Kustomize quotes whole objects and literals in some errors, and they may be secret. */
function reasonOf(finished: Finished): string {
  return withoutParsedText(complaintOf(finished))
    .replace(/`.*`|\{".*\}|map\[.*\]|(?<=literal sources? ).*|(?<=patch: ?)".*"/g, '…')
    .slice(0, 600);
}
