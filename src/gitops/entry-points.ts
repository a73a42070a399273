// Deployables that no object declares: where applying starts, and whatever it never reaches.
import { basename, join } from 'node:path';
import { TEMPLATE_MARK } from '../deprecations/files';
import { type Engine, engineOf } from '../model/engine';
import { remoteDependencies } from '../sources/helm/dependencies';
import { buildStage } from '../sources/kustomize';
import { stageDigest } from '../sources/kustomize/run';
import { nameIn } from '../sources/tree';
import { CheckError, NotGiven, badInputOnly } from '../util/errors';
import type { Json } from '../util/json';
import type { Location } from '../util/location';
import { localArtifact } from './artifact';
import { chartSide } from './chart-side';
import type { Deployable, DeployableContent } from './deployable';
import {
  builtContent,
  chartDeclaresDeployables,
  failedContent,
  folderDigest,
  renderedContent,
} from './deployable-content';
import { decrypted } from './flux/sops';
import { filesOf, stageFolder } from './kustomize';
import { kustomizedCharts } from './kustomize-charts';
import type { Repo } from './repo';
import { type Entry, type ManifestFile, writtenObjects } from './survey';

function deployableAt(name: string, file: string, engine: Engine, content: DeployableContent): Deployable {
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
    content,
  };
}

/** The deployables for files that no kustomization lists. A file that cannot be parsed does not hide the others. */
export function looseDeployables(folder: string, files: readonly ManifestFile[], engine: Engine): Deployable[] {
  const broken = files.flatMap(({ name, text, parsed }) => {
    const error = parsed();
    return error instanceof CheckError
      ? [
          deployableAt(name, name, engine, {
            ...failedContent(TEMPLATE_MARK.test(text) ? new NotGiven(error.message) : error, () => text),
            files: [name],
          }),
        ]
      : [];
  });
  return [
    deployableAt(
      folder,
      folder,
      engine,
      decrypted(
        builtContent(
          writtenObjects(files),
          files.map(({ name }) => name),
        ),
      ),
    ),
    ...broken,
  ];
}

export async function kustomizationDeployables(
  { tree, sources }: Repo,
  { folder: path, kustomization = path }: Entry,
  engine: Engine,
): Promise<Deployable[]> {
  const [name, file] = [nameIn(tree, path), nameIn(tree, kustomization)];
  let reachedInputs = (): Json => folderDigest({ tree, path });
  const build = async (): Promise<Deployable[]> => {
    const { stage, missing } = await stageFolder({ tree, path }, sources);
    reachedInputs = () => stageDigest(stage);
    if (stage.charts.length === 0)
      return [
        deployableAt(
          name,
          file,
          engine,
          decrypted(builtContent(await buildStage(stage), filesOf(stage), missing, reachedInputs)),
        ),
      ];
    return kustomizedCharts({ stage, missing }, { sources, namespace: 'default' }).map((chart) => ({
      ...deployableAt(name, file, engineOf('argocd'), chart.content),
      ...chart,
      name: `${name}/${chart.name}`,
      identity: `${file}#${chart.name}`,
    }));
  };
  return build().catch((error: unknown) => [
    deployableAt(name, file, engine, { ...failedContent(badInputOnly(error), reachedInputs), files: [file] }),
  ]);
}

/** A chart of the repo that nothing installs is a deployable if it pins other charts, or is an app of apps. */
export function chartDeployables({ tree, sources }: Repo, path: string): Deployable[] {
  const name = nameIn(tree, path);
  const file = join(name, 'Chart.yaml');
  const folder = { tree, path };
  try {
    const isAppOfApps = chartDeclaresDeployables(folder);
    if (!isAppOfApps && remoteDependencies(folder).length === 0) return [];
    const artifact = localArtifact(folder, '.', () => ({ file, line: 1 }));
    const content = renderedContent({
      artifact,
      sources,
      settings: () => null,
      render: (chart, bump) => chartSide(chart, { sources, bump }),
    });
    return [
      deployableAt(
        name === '.' ? (content.chart?.name ?? name) : name,
        file,
        engineOf(isAppOfApps ? 'argocd' : 'helm4'),
        content,
      ),
    ];
  } catch (error) {
    return [
      deployableAt(name, file, engineOf('helm4'), {
        ...failedContent(badInputOnly(error), () => folderDigest(folder)),
        files: [file],
      }),
    ];
  }
}
