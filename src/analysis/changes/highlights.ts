import { containersOf } from '../../kubernetes/pods';
import { isBinding, isRole, roleRefOf, subjectsOf } from '../../kubernetes/rbac/access';
import { type Permission, lostBetween, permissionsOfRule } from '../../kubernetes/rbac/permissions';
import { phrasesOf } from '../../kubernetes/rbac/words';
import type { Highlight, Topic } from '../../model/object-change';
import { type Resource, describeResource, groupKindOf, isCrd } from '../../model/resource';
import { unique } from '../../util/collections';
import { type Json, type JsonObject, asObject, asString, objectsIn, stringsIn } from '../../util/json';
import { valueAt } from '../../util/path';

/** One thing that an object states, such as a container's image. */
type Fact = readonly [topic: Topic, name: string | undefined, text: string | undefined];

/** Of an object that comes or goes, only these are worth a row. */
const WHOLE_OBJECT_TOPICS: readonly Topic[] = ['image', 'storage'];

/** Takes both objects as the server would store them, so that a default counts as written. */
export function highlightsOf(old: Resource | undefined, next: Resource | undefined): Highlight[] {
  const [before, after] = [factsOf(old), factsOf(next)];
  const changed = unique([...after.keys(), ...before.keys()]).flatMap((id): Highlight[] => {
    const [was, is] = [before.get(id), after.get(id)];
    const [topic, name] = is ?? was ?? [];
    const isShown = topic && ((old && next) || WHOLE_OBJECT_TOPICS.includes(topic));
    return isShown && was?.[2] !== is?.[2] ? [{ topic, name, before: was?.[2], after: is?.[2] }] : [];
  });
  return [...changed, ...permissionHighlights(old, next)];
}

/** A role's lost permissions are its `before`, and its gained ones its `after`. */
export function permissionHighlights(old: Resource | undefined, next: Resource | undefined): Highlight[] {
  const [before, after] = [permissionsOf(old), permissionsOf(next)];
  const [lost, gained] = [lostBetween(before, after), lostBetween(after, before)].map(
    (permissions) => phrasesOf(permissions).join('; ') || undefined,
  );
  return (lost ?? gained) ? [{ topic: 'permissions', before: lost, after: gained }] : [];
}

function permissionsOf(role: Resource | undefined): Permission[] {
  return role && isRole(role) ? objectsIn(role.body.rules).flatMap(permissionsOfRule) : [];
}

function factsOf(resource: Resource | undefined): Map<string, Fact> {
  const facts = resource && !isCrd(resource) ? [...containerFacts(resource), ...specFacts(resource)] : [];
  return new Map(facts.map((fact) => [`${fact[0]} ${fact[1]}`, fact]));
}

function containerFacts(workload: Resource): Fact[] {
  return containersOf(workload).flatMap(({ value: { name, image, resources, ports } }): Fact[] => [
    ['image', asString(name), asString(image)],
    ['resources', asString(name), describeResources(resources)],
    ['ports', asString(name), joined(objectsIn(ports).map((port) => describePort(port, port.containerPort)))],
  ]);
}

/** Operators' custom resources mostly name these fields as the built-in kinds do. */
function specFacts(resource: Resource): Fact[] {
  const spec = asObject(resource.body.spec);
  const kind = groupKindOf(resource);
  if (kind === 'PersistentVolumeClaim') return [['storage', undefined, describeClaim(spec)]];
  if (kind === 'Service') return [['ports', undefined, describeService(spec)]];
  if (isBinding(resource)) return [['permissions', undefined, describeBinding(resource)]];
  const range = joined([textOf(spec.minReplicas), textOf(spec.maxReplicas)], ' to ');
  return [
    ['image', undefined, asString(spec.image)],
    ['replicas', undefined, textOf(spec.replicas) ?? range],
    ['resources', undefined, describeResources(spec.resources)],
    ['storage', undefined, describeClaim(asObject(valueAt(spec, 'storage.volumeClaimTemplate.spec')))],
    ...objectsIn(spec.volumeClaimTemplates).map((claim): Fact => {
      return ['storage', asString(valueAt(claim, 'metadata.name')), describeClaim(asObject(claim.spec))];
    }),
  ];
}

/** `requests cpu=100m memory=1Gi, limits memory=2Gi` */
function describeResources(resources: Json | undefined): string | undefined {
  const amounts = (kind: string): string | undefined => {
    const entries = Object.entries(asObject(asObject(resources)[kind])).sort();
    return entries.length > 0
      ? [kind, ...entries.map(([name, amount]) => `${name}=${textOf(amount)}`)].join(' ')
      : undefined;
  };
  return joined([amounts('requests'), amounts('limits')]);
}

function describeService({ type, clusterIP, ports }: JsonObject): string {
  const described = objectsIn(ports).map((port) =>
    describePort(port, port.port === port.targetPort ? port.port : `${textOf(port.port)}:${textOf(port.targetPort)}`),
  );
  return `${clusterIP === 'None' ? 'headless' : asString(type)} ${described.sort().join(', ')}`.trim();
}

function describePort({ name, protocol }: JsonObject, number: Json | undefined): string {
  const port = joined([textOf(number), protocol === 'TCP' ? undefined : asString(protocol)], '/');
  return joined([asString(name), port], '=') ?? '';
}

function describeClaim(spec: JsonObject): string | undefined {
  const size = textOf(valueAt(spec, 'resources.requests.storage'));
  return joined([size, ...stringsIn(spec.accessModes).sort(), asString(spec.storageClassName)]);
}

function describeBinding(binding: Resource): string {
  const subjects = subjectsOf(binding).map((subject) => describeResource({ apiVersion: '', ...subject }));
  return `${describeResource(roleRefOf(binding))} for ${subjects.sort().join(', ')}`;
}

function textOf(value: Json | undefined): string | undefined {
  return typeof value === 'string' || typeof value === 'number' ? String(value) : undefined;
}

function joined(parts: readonly (string | undefined)[], separator = ', '): string | undefined {
  return parts.filter(Boolean).join(separator) || undefined;
}
