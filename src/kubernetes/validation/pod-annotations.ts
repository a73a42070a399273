// Before they had fields, seccomp and AppArmor profiles were annotations. The server still reads those.
import { type JsonObject, asObject, asString, isObject } from '../../util/json';
import { type FieldPath, valueAt } from '../../util/path';
import { containersIn } from '../server/defaults';
import { APPARMOR } from '../server/immutable-fields';
import { type Check, type Fault, type Test, all, annotation, onCreate, select } from './checks';
import { matching } from './formats';

const SECCOMP = 'container.seccomp.security.alpha.kubernetes.io/';
const POD_SECCOMP = 'seccomp.security.alpha.kubernetes.io/pod';

const PROFILES = 'runtime/default, unconfined or localhost/NAME';
const appArmorProfile = matching(/^(?:|runtime\/default|unconfined|localhost\/.*)$/s, `be ${PROFILES}`);
const seccompProfile = matching(/^(?:(?:runtime|docker)\/default|unconfined|localhost\/.*)$/s, `be ${PROFILES}`);
const deletionCost = matching(/^(?:0|-\d+|[1-9]\d*)$/, 'be a whole number');

/** The ways in which an annotation can spell a profile. */
function spellingsOf({ type, localhostProfile }: JsonObject): string[] {
  if (type === 'Localhost') return [`localhost/${asString(localhostProfile)}`];
  return type === 'Unconfined' ? ['unconfined'] : ['runtime/default', 'docker/default'];
}

const wellFormed: Check = (site) => {
  const keys = Object.keys(asObject(valueAt(site.value, 'metadata.annotations')));
  const hasContainer = (key: string): boolean =>
    containersIn(asObject(site.value.spec)).some(({ name }) => key === APPARMOR + asString(name));
  return keys.flatMap((key) => {
    if (key === POD_SECCOMP || key.startsWith(SECCOMP)) return [...annotation(key, seccompProfile)(site)];
    if (!key.startsWith(APPARMOR)) return [];
    const namesContainer: Test = () => (hasContainer(key) ? undefined : 'names a container that the pod does not have');
    return [...annotation(key, namesContainer, appArmorProfile)(site)];
  });
};

/** In a template, the pod's AppArmor profile counts for a container with none. A Pod's container gets the annotated one. */
function agreeWithFields(inheritsAppArmor: boolean): Check {
  return ({ value }) => {
    const containers = ['containers', 'initContainers'].flatMap((list) => select(value, `spec.${list}.*`));
    return [
      ...disagreement(value, POD_SECCOMP, ['spec', 'securityContext', 'seccompProfile']),
      ...containers.flatMap(([path, container]) => {
        const name = asString(asObject(container).name) ?? '';
        const own = [...path, 'securityContext', 'appArmorProfile'];
        return [
          ...disagreement(value, SECCOMP + name, [...path, 'securityContext', 'seccompProfile']),
          ...disagreement(
            value,
            APPARMOR + name,
            inheritsAppArmor && !valueAt(value, own) ? ['spec', 'securityContext', 'appArmorProfile'] : own,
          ),
        ];
      }),
    ];
  };
}

function disagreement(pod: JsonObject, key: string, at: FieldPath): Fault[] {
  const annotated = asString(valueAt(pod, ['metadata', 'annotations', key]));
  const profile = valueAt(pod, at);
  if (annotated === undefined || !isObject(profile) || spellingsOf(profile).includes(annotated)) return [];
  return [{ at, says: `must agree with the annotation ${key}` }];
}

const common = all(wellFormed, annotation('controller.kubernetes.io/pod-deletion-cost', deletionCost));

export const templateAnnotations = all(common, agreeWithFields(true));
export const podAnnotations = all(common, onCreate(agreeWithFields(false)));
