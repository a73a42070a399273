// What a pod demands of the pods around it: host ports, affinity and spread.
import { type JsonObject, asString, own, stringsIn } from '../../util/json';
import { memoize } from '../../util/memoize';
import { type FieldPath } from '../../util/path';
import { type Requirement, meetsAll, requirementsOf } from '../label-selector';
import { partsAt } from '../pods';
import { REQUIRED } from './nodes';
import { type Pod, containersOfPod, partsOf } from './pod';

export interface HostPort {
  readonly port: number;
  readonly protocol: string;
  readonly address: string;
  readonly path: FieldPath;
}

/** A term of pod affinity, or a constraint of topology spread. */
export interface Term {
  readonly value: JsonObject;
  readonly path: FieldPath;
  readonly topologyKey: string;
  readonly selects: (other: Pod) => boolean;
}

export interface Constraints {
  readonly ports: readonly HostPort[];
  readonly affinity: readonly Term[];
  readonly antiAffinity: readonly Term[];
  readonly spread: readonly Term[];
}

const ANY_ADDRESS = '0.0.0.0';

/** Only the hard ones: a preference never keeps a pod from running. */
export const constraintsOf = memoize((pod: Pod): Constraints => {
  const terms = (...path: FieldPath): Term[] =>
    partsOf(pod, ...path).map((part) => ({
      ...part,
      topologyKey: asString(part.value.topologyKey) ?? '',
      selects: selectorOf(pod, part.value),
    }));
  return {
    ports: hostPortsOf(pod),
    affinity: terms('affinity', 'podAffinity', REQUIRED),
    antiAffinity: terms('affinity', 'podAntiAffinity', REQUIRED),
    spread: terms('topologySpreadConstraints').filter(({ value }) => value.whenUnsatisfiable === 'DoNotSchedule'),
  };
});

export function hasConstraints(pod: Pod): boolean {
  const { ports, affinity, antiAffinity, spread } = constraintsOf(pod);
  return ports.length + affinity.length + antiAffinity.length + spread.length > 0;
}

/** The first host port of `pod` that `other` holds too. */
export function sharedPort(pod: Pod, other: Pod): HostPort | undefined {
  const clash = (a: HostPort, b: HostPort): boolean =>
    a.port === b.port &&
    a.protocol === b.protocol &&
    (a.address === b.address || [a.address, b.address].includes(ANY_ADDRESS));
  return constraintsOf(pod).ports.find((port) => constraintsOf(other).ports.some((held) => clash(port, held)));
}

/** The first term of `pod` that keeps it away from `other`. */
export function repulsion(pod: Pod, other: Pod): Term | undefined {
  return constraintsOf(pod).antiAffinity.find(({ selects }) => selects(other));
}

function hostPortsOf(pod: Pod): HostPort[] {
  return containersOfPod(pod)
    .filter(({ value, path }) => path.includes('containers') || value.restartPolicy === 'Always')
    .flatMap((container) => partsAt(container, ['ports']))
    .flatMap(({ value: { hostPort, protocol, hostIP }, path }) =>
      typeof hostPort === 'number' && hostPort > 0
        ? [{ port: hostPort, protocol: asString(protocol) ?? 'TCP', address: asString(hostIP) || ANY_ADDRESS, path }]
        : [],
    );
}

function selectorOf(pod: Pod, term: JsonObject): (other: Pod) => boolean {
  if (term.labelSelector === undefined) return () => false;
  const fromOwnLabels = (field: string, operator: string): Requirement[] =>
    stringsIn(term[field]).flatMap((key) => {
      const value = asString(own(pod.labels, key));
      return value === undefined ? [] : [{ key, operator, values: [value] }];
    });
  const requirements = [
    ...requirementsOf(term.labelSelector),
    ...fromOwnLabels('matchLabelKeys', 'In'),
    ...fromOwnLabels('mismatchLabelKeys', 'NotIn'),
  ];
  return memoize((other: Pod) => reaches(pod, term, other.namespace) && meetsAll(other.labels, requirements));
}

/** Of a namespace's labels only its name is known here, so a selector on any other reaches no namespace. */
function reaches(pod: Pod, { namespaces, namespaceSelector }: JsonObject, namespace: string): boolean {
  const listed = stringsIn(namespaces);
  if (namespaceSelector === undefined) return (listed.length > 0 ? listed : [pod.namespace]).includes(namespace);
  const labels = { 'kubernetes.io/metadata.name': namespace };
  const isMet = (each: Requirement): boolean => Object.hasOwn(labels, each.key) && meetsAll(labels, [each]);
  return listed.includes(namespace) || requirementsOf(namespaceSelector).every(isMet);
}
