import { readApplication } from '../../declarations/argocd/application';
import { addressOf } from '../../declarations/argocd/source';
import { namesOfApis } from '../../kubernetes/served-apis';
import type { Sources } from '../../sources/cache';
import type { Cluster } from '../../sources/cluster/client';
import { CheckError, expectedOnly } from '../../util/errors';
import { hookAdvice } from '../advice';
import type { Gate } from '../gate';
import { describeChange } from '../message';
import { APPLICATIONS, USUAL_NAMESPACE, comingSources, controllerNamespaceOf, deployedSources } from './application';
import { checkSync } from './check';
import { openDestination } from './destination';
import { openSource, renderSources } from './render';

/** The sync that a PreSync hook is part of. A hook is handed no manifests, so the sources are fetched and rendered. */
export async function applicationGate(
  cluster: Cluster,
  { namespace = USUAL_NAMESPACE, name }: { namespace?: string; name: string },
  sources: Sources,
): Promise<Gate> {
  const application = await cluster.get(APPLICATIONS, namespace, name);
  if (!application) throw new CheckError(`there is no Application ${namespace}/${name}`);
  const argoNamespace = controllerNamespaceOf(application) ?? namespace;
  const instanceName = namespace === argoNamespace ? name : `${namespace}_${name}`;
  const destination = await openDestination(application, { cluster, argoNamespace });

  const kubeVersion = /\d+\.\d+\.\d+/.exec(await destination.gitVersion())?.[0];
  const capabilities = { kubeVersion, apiVersions: namesOfApis(await destination.apis()) };
  const setting = { app: readApplication(application).identity, capabilities, sources };
  const [coming, deployed] = [comingSources(application), deployedSources(application)];
  // The repo that lends the values is the team's own; the chart's may be anyone's.
  const repos = coming.filter((source) => !addressOf(source).chart);
  const own = repos.find(({ value }) => value.ref) ?? repos[0];
  const folder = own && (await openSource(own, setting));
  return {
    subject: describeChange(name, coming[0]?.revision),
    advice: hookAdvice(folder),
    folder,
    async check(extras) {
      const [next, synced] = await Promise.all([
        renderSources(coming, coming, { ...setting, keepsFailure: true }),
        deployed.length > 0 ? renderSources(deployed, deployed, setting).catch(expectedOnly) : undefined,
      ]);
      return checkSync(name, { application, instanceName, next, whole: true, synced, destination }, extras);
    },
  };
}
