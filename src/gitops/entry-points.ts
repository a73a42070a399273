// Units that no object declares: where applying starts, and whatever it never reaches.
import { basename, join } from 'node:path';
import { type Engine, engineOf } from '../model/engine';
import { buildStage } from '../sources/kustomize';
import { stageDigest } from '../sources/kustomize/run';
import { nameIn } from '../sources/tree';
import { CheckError } from '../util/errors';
import type { Json } from '../util/json';
import type { Location } from '../util/location';
import { chartSide, remoteDependencies } from './chart';
import { localContent } from './content';
import type { Payload, Unit } from './deployable';
import {
  chartDeclaresUnits,
  builtPayload,
  failedPayload,
  folderDigest,
  reasonFor,
  renderedPayload,
} from './deployable-content';
import { decrypted } from './flux/sops';
import { kustomizedCharts } from './helm-charts';
import { filesOf, stageFolder } from './kustomize';
import type { Repo } from './repo';
import { type Entry, type ManifestFile, writtenObjects } from './survey';

function unitAt(name: string, file: string, engine: Engine, payload: Payload): Unit {
  const location = (): Location => ({ file, line: 1 });
  return {
    cluster: '',
    name,
    identity: file,
    location,
    releaseName: basename(name),
    namespace: 'default',
    engine,
    cascades: false,
    payload,
  };
}

/** Files that no kustomization lists. One that cannot be parsed does not hide the others. */
export function looseUnits(folder: string, files: readonly ManifestFile[], engine: Engine): Unit[] {
  const broken = files.flatMap(({ name, text, parsed }) => {
    const error = parsed();
    return error instanceof CheckError
      ? [unitAt(name, name, engine, { ...failedPayload(error.message, () => text), files: [name] })]
      : [];
  });
  return [
    unitAt(
      folder,
      folder,
      engine,
      decrypted(
        builtPayload(
          writtenObjects(files),
          files.map(({ name }) => name),
        ),
      ),
    ),
    ...broken,
  ];
}

export async function kustomizationUnits(
  { tree, sources }: Repo,
  { folder: path, kustomization = path }: Entry,
  engine: Engine,
): Promise<Unit[]> {
  const [name, file] = [nameIn(tree, path), nameIn(tree, kustomization)];
  let reachedInputs = (): Json => folderDigest({ tree, path });
  const build = async (): Promise<Unit[]> => {
    const { stage, missing } = await stageFolder({ tree, path }, sources);
    reachedInputs = () => stageDigest(stage);
    if (stage.charts.length === 0)
      return [unitAt(name, file, engine, decrypted(builtPayload(await buildStage(stage), filesOf(stage), missing)))];
    return kustomizedCharts({ stage, missing }, { sources, namespace: 'default' }).map((chart) => ({
      ...unitAt(name, file, engineOf('argocd'), chart.payload),
      ...chart,
      name: `${name}/${chart.name}`,
      identity: `${file}#${chart.name}`,
    }));
  };
  return build().catch((error: unknown) => [
    unitAt(name, file, engine, { ...failedPayload(reasonFor(error), reachedInputs), files: [file] }),
  ]);
}

/** A chart of the repo that nothing installs is a unit if it pins other charts, or is an app of apps. */
export function chartUnits({ tree, sources }: Repo, path: string): Unit[] {
  const name = nameIn(tree, path);
  const file = join(name, 'Chart.yaml');
  const folder = { tree, path };
  try {
    const isAppOfApps = chartDeclaresUnits(folder);
    if (!isAppOfApps && remoteDependencies(folder).length === 0) return [];
    const content = localContent(folder, '.', () => ({ file, line: 1 }));
    const payload = renderedPayload({
      content,
      sources,
      settings: () => null,
      render: (chart, bump) => chartSide(chart, { sources, bump }),
    });
    return [
      unitAt(
        name === '.' ? (payload.chart?.name ?? name) : name,
        file,
        engineOf(isAppOfApps ? 'argocd' : 'helm4'),
        payload,
      ),
    ];
  } catch (error) {
    return [
      unitAt(name, file, engineOf('helm4'), {
        ...failedPayload(reasonFor(error), () => folderDigest(folder)),
        files: [file],
      }),
    ];
  }
}
