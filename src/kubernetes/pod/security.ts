// Pod Security admission: what a namespace's labels enforce, and where a pod falls short of it.
import { type Resource, labelOf } from '../../model/resource';
import { uniqueBy } from '../../util/collections';
import { type Json, asArray, asString } from '../../util/json';
import { type FieldPath, formatPath, valueAt } from '../../util/path';
import type { Part } from '../pods';
import { type Fault, type Pod, containersOfPod, describeContainer, partsOf } from './pod';
import { ANNOTATION_CONTROLS, CONTROLS, type Control, type Level, RESTRICTED_VOLUME_TYPES } from './security-standards';

export const ENFORCE_LABEL = 'pod-security.kubernetes.io/enforce';

const FIRST_ENFORCING_MINOR = 23;

export interface SecurityPolicy {
  readonly level: Level;
  readonly version: number;
}

export function policyOf(namespace: Resource, minor: number): SecurityPolicy | undefined {
  const level = labelOf(namespace, ENFORCE_LABEL);
  if (minor < FIRST_ENFORCING_MINOR || (level !== 'baseline' && level !== 'restricted')) return undefined;
  const pinned = /^v1\.(\d+)$/.exec(labelOf(namespace, `${ENFORCE_LABEL}-version`) ?? '')?.[1];
  return { level, version: Math.min(Number(pinned ?? minor), minor) };
}

export function securityFaults(pod: Pod, { level, version }: SecurityPolicy): Fault[] {
  const isExemptAsWindows = version >= 25 && valueAt(pod.spec, 'os.name') === 'windows';
  const controls = CONTROLS.filter(
    (control) =>
      (control.level === 'baseline' || level === 'restricted') &&
      version >= (control.since ?? 0) &&
      !(control.linuxOnly && isExemptAsWindows),
  );
  const faults = [
    ...controls.flatMap((control) => [...forbidden(pod, control, version), ...unset(pod, control)]),
    ...annotationFaults(pod, version),
    ...(level === 'restricted' ? volumeFaults(pod) : []),
  ];
  return uniqueBy(faults, ({ path }) => formatPath(path));
}

function forbidden(pod: Pod, { on, field, allows }: Control, version: number): Fault[] {
  const whole: Part = { value: pod.spec, path: ['spec'] };
  const holders = [...(on === 'container' ? [] : [whole]), ...(on === 'pod' ? [] : containersOfPod(pod))];
  return holders.flatMap((holder) =>
    [...valuesAt(holder.value, field.split('.'), holder.path)]
      .filter(([, value]) => !allows(value, version))
      .map(([path, value]) => {
        const who = holder === whole ? 'the pod' : describeContainer(holder);
        const says = `${who} has ${shortName(field)}${typeof value === 'object' && !Array.isArray(value) ? '' : ` ${spelt(value)}`}`;
        return { id: says, path, says };
      }),
  );
}

function unset(pod: Pod, { on, field, required }: Control): Fault[] {
  if (!required || (on === 'both' && valueAt(pod.spec, field) !== undefined)) return [];
  return containersOfPod(pod)
    .filter(({ value }) => valueAt(value, field) === undefined)
    .map((container) => {
      const says = `${describeContainer(container)} lacks ${shortName(field)}: ${required}`;
      return { id: says, path: [...container.path, ...field.split('.')], says };
    });
}

function annotationFaults({ annotations }: Pod, version: number): Fault[] {
  return Object.entries(annotations)
    .filter(([key, value = '']) =>
      ANNOTATION_CONTROLS.some(({ prefix, allows }) => key.startsWith(prefix) && !allows(value, version)),
    )
    .map(([key]) => ({ id: key, path: ['metadata', 'annotations', key], says: `annotation ${key} lifts its profile` }));
}

function volumeFaults(pod: Pod): Fault[] {
  return partsOf(pod, 'volumes').flatMap(({ value, path }) =>
    Object.keys(value)
      .filter((type) => type !== 'name' && value[type] !== undefined && !RESTRICTED_VOLUME_TYPES.has(type))
      .map((type) => {
        const says = `volume ${asString(value.name)} is of type ${type}`;
        return { id: says, path: [...path, type], says };
      }),
  );
}

function* valuesAt(value: Json | undefined, [step, ...rest]: string[], path: FieldPath): Generator<[FieldPath, Json]> {
  if (value === undefined) return;
  if (step === undefined) yield [path, value];
  else if (step !== '*') yield* valuesAt(valueAt(value, [step]), rest, [...path, step]);
  else for (const [index, item] of asArray(value).entries()) yield* valuesAt(item, rest, [...path, index]);
}

function shortName(field: string): string {
  return field.replace(/^securityContext\.|\.\*/g, '');
}

function spelt(value: Json): string {
  return asString(value) ?? JSON.stringify(value);
}
