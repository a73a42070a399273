import { assessUpgrade } from '../../analysis/registry/comparison';
import { definitionOf, servedVersion } from '../../kubernetes/crd/definition';
import { fieldsIn, rootField } from '../../kubernetes/crd/fields';
import { deprecationOf } from '../../kubernetes/crd/schema';
import { type Resource, keyOf } from '../../model/resource';
import type { Upgrade } from '../../model/upgrade';
import { type FieldPath, formatPath, startsWithPath } from '../../util/path';
import type { Detection, Rule } from '../rule';
import { type Instance, forEachInstance, usersFields, writtenVersionsOf } from './user-objects';

export const crdDeprecatedUse: Rule = {
  id: 'crd-deprecated-use',
  surface: 'crd',
  effect: 'deprecated',
  title: 'One of your objects uses what its CRD deprecates',
  explanation:
    'The object sets a field whose description in the new CRD has a DEPRECATED: or Deprecated: notice, or is written in a version that is marked deprecated. Defaults that the server filled in do not count.',
  example: 'Your HermesInstance sets spec.runtime, whose description starts with DEPRECATED:.',
  remedy: 'Follow the notice before the field or the version is removed.',
  check: (upgrade) =>
    forEachInstance(upgrade, (instance) =>
      [...deprecatedVersions(instance), ...deprecatedFields(instance)].filter(
        ({ path }) => !isInRegistry(upgrade, instance.object, path),
      ),
    ),
};

type Notice = Detection & { path: FieldPath };

/** The registry's own rules say more about what it lists. */
function isInRegistry(upgrade: Upgrade, object: Resource, path: FieldPath): boolean {
  const nameOf = (place: FieldPath | string = ''): string => (typeof place === 'string' ? place : formatPath(place));
  return assessUpgrade(upgrade).uses.some(
    (use) => use.resource !== undefined && keyOf(use.resource) === keyOf(object) && nameOf(use.path) === nameOf(path),
  );
}

function* deprecatedVersions({ object, shipped }: Instance): Generator<Notice> {
  for (const { apiVersion, manager = 'This manifest' } of writtenVersionsOf(object)) {
    const version = servedVersion(definitionOf(shipped.crd), apiVersion);
    if (!version?.deprecated) continue;
    const warning = version.deprecationWarning ? `: "${version.deprecationWarning}"` : '';
    yield {
      path: ['apiVersion'],
      message: `${manager} writes the object as ${apiVersion}, which is deprecated${warning}.`,
    };
  }
}

function* deprecatedFields({ object, shipped }: Instance): Generator<Notice> {
  const version = servedVersion(definitionOf(shipped.crd), object.apiVersion);
  if (!version) return;
  const isUsers = usersFields(object, shipped.existing ?? shipped.crd);
  let reported: FieldPath = ['status'];
  for (const { path, schema, value } of fieldsIn(rootField(object.body, version.schema))) {
    if (path[0] === 'status' || startsWithPath(path, reported) || value === null) continue;
    const notice = deprecationOf(schema);
    if (!notice || !isUsers(path)) continue;
    // The root's notice is about the kind, and does not stand for the fields in it.
    if (path.length === 0) yield { path: ['kind'], message: `The CRD marks the kind ${object.kind} "${notice}"` };
    else {
      reported = path;
      yield { path, message: `It sets ${formatPath(path)}, which the CRD marks "${notice}"` };
    }
  }
}
