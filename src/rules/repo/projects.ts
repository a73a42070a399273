import { type ClusterChange, type ClusterIndex, type Owner } from '../../analysis/repo/cluster-index';
import { isUnknown } from '../../analysis/repo/needs';
import { readApplication } from '../../declarations/argocd/application';
import {
  type Destination,
  listThatForbids,
  permitsApplicationIn,
  permitsDestination,
  permitsSource,
} from '../../declarations/argocd/project';
import { addressOf, locationInSource } from '../../declarations/argocd/source';
import { locationOf, specOf, textOf } from '../../declarations/fields';
import { APPLICATION } from '../../declarations/kinds';
import { dataOf } from '../../kubernetes/keyed-data';
import { isAddOn } from '../../kubernetes/served-apis';
import { type Resource, describeResource, groupKindOf, labelOf } from '../../model/resource';
import { withoutCredentials } from '../../util/address';
import { asObject } from '../../util/json';
import { type Location, formatLocation } from '../../util/location';
import type { Rule } from '../rule';
import { type Fault, broughtAbout } from './cluster-rule';

const IN_CLUSTER = { name: 'in-cluster', server: 'https://kubernetes.default.svc' };

/** One thing that a project does not permit, and the list of the project that decides it. */
interface Refusal {
  readonly path: string;
  readonly what: string;
  readonly list: string;
  readonly location?: () => Location;
}

export const projectForbids: Rule<ClusterChange> = {
  id: 'project-forbids',
  surface: 'manifest',
  effect: 'rejected',
  title: 'An AppProject does not permit what its Application does',
  explanation:
    'Argo CD syncs nothing of an Application whose source, destination or own namespace its project does not permit, or that has an object of a forbidden kind or in a forbidden namespace. A cluster-scoped kind is forbidden unless it is listed. It is a warning where the repo sets up global projects, whose permissions are added.',
  example: 'A new value makes the chart render a ClusterRole, and the project has no `clusterResourceWhitelist`.',
  remedy: 'Widen the project in the same change, or move the Application to another.',
  check: (change) => broughtAbout(change, (index) => index.declared.flatMap((owner) => faultsOf(index, owner))),
};

function faultsOf(index: ClusterIndex, owner: Owner): Fault[] {
  const { declaration: application, target, identity } = owner;
  if (!application || groupKindOf(application) !== APPLICATION) return [];
  const projects = index.find({ kind: 'AppProject', name: readApplication(application).project });
  const { object: project } =
    projects.find(({ object }) => object.namespace === application.namespace) ?? projects[0] ?? {};
  if (!project) return [];
  return [...refusalsOf(index, owner, application, project)].map(({ path, what, list, location = owner.location }) => ({
    about: `${identity} ${project.name} ${what}`,
    describe: () => ({
      target,
      resource: application,
      path,
      location: location(),
      effect: hasGlobalProjects(index) ? 'breaking' : undefined,
      message: `Its project ${project.name} does not permit ${what}, so Argo CD does not sync it.`,
      fix: `Change ${list} at ${formatLocation(locationOf(project, ['spec', list]))}, or do without it.`,
    }),
  }));
}

function* refusalsOf(index: ClusterIndex, owner: Owner, application: Resource, project: Resource): Generator<Refusal> {
  if (!permitsApplicationIn(project, application.namespace))
    yield { path: 'metadata.namespace', what: `Applications in ${application.namespace}`, list: 'sourceNamespaces' };

  // A repository or a cluster whose Secret names the project is permitted too.
  const scoped = argoSecrets(index).filter((data) => data.get('project') === project.name);
  for (const source of readApplication(application).sources) {
    const { url } = addressOf(source).git;
    if (isUnknown(url) || permitsSource(project, url) || scoped.some((data) => data.has('url'))) continue;
    const address = withoutCredentials(url);
    const location = (): Location => locationInSource(source, 'repoURL');
    yield { path: address, what: `the source ${address}`, list: 'sourceRepos', location };
  }

  const destination = destinationOf(index, application);
  const permits = (namespace: string): boolean =>
    [namespace, destination.name, destination.server].some(isUnknown) ||
    scoped.some((data) => data.has('server')) ||
    permitsDestination(project, { ...destination, namespace });
  if (!permits(destination.namespace)) {
    const what = `the destination ${destination.namespace || 'with no namespace'} in ${destination.name ?? destination.server}`;
    const location = (): Location => locationOf(application, ['spec', 'destination', 'namespace']);
    yield { path: 'spec.destination', what, list: 'destinations', location };
  }

  for (const object of owner.objects) {
    const { namespace } = object;
    const isScopeKnown = !isAddOn(object) || index.crdsOf(groupKindOf(object)).length > 0;
    const list = listThatForbids(project, object, namespace !== undefined);
    if (list && (isScopeKnown || listThatForbids(project, object, namespace === undefined)))
      yield { path: groupKindOf(object), what: `the kind ${groupKindOf(object)}`, list };
    const isElsewhere = namespace && namespace !== (destination.namespace || 'default');
    if (isElsewhere && isScopeKnown && !permits(namespace))
      yield {
        path: describeResource(object),
        what: `${describeResource(object)} in that namespace`,
        list: 'destinations',
      };
  }
}

function argoSecrets(index: ClusterIndex): Map<string, string>[] {
  const secrets = index.ofKind('Secret').map(({ object }) => object);
  return secrets.filter((secret) => labelOf(secret, 'argocd.argoproj.io/secret-type')).map(dataOf);
}

function destinationOf(index: ClusterIndex, application: Resource): Destination {
  const written = readApplication(application).destination;
  const registered = argoSecrets(index).map((data) => ({ name: data.get('name'), server: data.get('server') }));
  const known = [...registered, IN_CLUSTER].find(({ name, server }) =>
    written.name ? name === written.name : server === written.server,
  );
  return { ...(known ?? written), namespace: textOf(asObject(specOf(application).destination).namespace) ?? '' };
}

function hasGlobalProjects({ applied }: ClusterIndex): boolean {
  return applied.some(
    ({ object }) => /argo-?cd/.test(object.name) && JSON.stringify(object.body).includes('globalProjects'),
  );
}
