import { devNull } from 'node:os';
import { resolve } from 'node:path';
import { guessedApi, joinApis } from '../../kubernetes/served-apis';
import type { ApiResource } from '../../model/cluster';
import { SystemFailure } from '../../util/errors';
import { type Finished, complaintOf, run } from '../process';
import { type ClusterView, startFakeApiServer } from './fake-api-server';
import { helmInUse, helmProgram } from './program';
import { RenderRefused, causeOf } from './refusal';
import { withUsersFileNames } from './user-values';

export interface TemplateSettings {
  readonly releaseName: string;
  readonly namespace: string;
  readonly isUpgrade: boolean;
  readonly kubeVersion: string;
  /** Added to Helm's built-in capabilities, when there is no `view`. */
  readonly apiVersions?: readonly string[];
  /** For charts that ask about the cluster. */
  readonly view?: ClusterView;
}

/** Helm's output, or its reason for refusing the chart with these values. The reason may quote the user's values. */
export type Rendering = { output: string; failure?: undefined } | { output?: undefined; failure: string };

/** The render of an install stops at an object that exists already. The rules judge that, so Helm is told to go on. */
const NOT_OWNED = /cannot be imported into the current release/;

/** Helm must see no cluster but the fake API server. */
const NO_CLUSTER: NodeJS.ProcessEnv = {
  ...Object.fromEntries(
    Object.keys(process.env).flatMap((name) => (name.startsWith('HELM_KUBE') ? [[name, undefined]] : [])),
  ),
  KUBECONFIG: devNull,
  KUBERNETES_SERVICE_HOST: undefined,
  HELM_DEBUG: undefined,
};

/** A render is short-lived, and by default spends a quarter of its time collecting garbage. */
const FEWER_COLLECTIONS: NodeJS.ProcessEnv = { GOGC: process.env.GOGC ?? '400' };

/** Runs `helm template`. `flags` carries the values. */
export async function helmTemplate(
  chartPath: string,
  flags: readonly string[],
  settings: TemplateSettings,
): Promise<Rendering> {
  const { releaseName, namespace, isUpgrade, view } = settings;
  const template = (more: readonly string[], env?: NodeJS.ProcessEnv): Promise<Finished> => {
    const args = [`--namespace=${namespace}`, ...(isUpgrade ? ['--is-upgrade'] : []), ...flags, ...more];
    return run(helmProgram(), ['template', ...args, '--', releaseName, resolve(chartPath)], {
      env: { ...FEWER_COLLECTIONS, ...NO_CLUSTER, ...env },
    });
  };
  const finished = view ? await againstFakeApiServer(template, view) : await template(capabilityFlags(settings));

  const output = finished.stdout.toString();
  if (finished.code === 0 && output.endsWith('\n')) return { output };
  const complaint =
    finished.code === 0 ? 'Helm printed only part of its output' : withUsersFileNames(complaintOf(finished));
  const failure = complaint.replace(/ ?Use --debug flag to render out invalid YAML$/, '');
  const cause = causeOf(finished.code, failure);
  if (cause === 'chart') return { failure };
  throw new (cause === 'input' ? RenderRefused : SystemFailure)(`could not render ${chartPath}: ${failure}`);
}

function capabilityFlags({ kubeVersion, apiVersions = [] }: TemplateSettings): string[] {
  return [`--kube-version=${kubeVersion}`, ...apiVersions.map((name) => `--api-versions=${name}`)];
}

/** Helm prints nothing when discovery lacks a rendered kind. The rules judge such kinds, so they are added here. */
async function againstFakeApiServer(
  template: (flags: readonly string[], env: NodeJS.ProcessEnv) => Promise<Finished>,
  view: ClusterView,
  added: readonly ApiResource[] = [],
): Promise<Finished> {
  const flags = [
    '--dry-run=server',
    '--disable-openapi-validation',
    ...((await helmInUse()) === 'helm3' ? ['--validate'] : []),
  ];
  const server = await startFakeApiServer({ ...view, apis: joinApis(view.apis, added) });
  const finished = await template(flags, server.env)
    .then((first) => (NOT_OWNED.test(first.stderr) ? template([...flags, '--take-ownership'], server.env) : first))
    .finally(() => server.close());

  const unmapped = [...finished.stderr.matchAll(/no matches for kind "(\w+)" in version "([^"]+)"/g)];
  const extended = joinApis(
    added,
    unmapped.map(([, kind = '', apiVersion = '']) => guessedApi(apiVersion, kind)),
  );
  return finished.code !== 0 && extended.length > added.length
    ? againstFakeApiServer(template, view, extended)
    : finished;
}
