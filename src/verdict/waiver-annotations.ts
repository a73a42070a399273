import schema from '../../schemas/config.schema.json';
import { isGitOpsObject } from '../declarations/kinds';
import { type Resource, annotationOf, describeResource } from '../model/resource';
import type { ValuesLayer } from '../model/values';
import type { Waiver } from '../model/waiver';
import { allRules } from '../rules';
import { CheckError, expectedOnly } from '../util/errors';
import { isObject } from '../util/json';
import { type Location, type Origin, locate } from '../util/location';
import { type FieldPath, scalarsOf } from '../util/path';
import { didYouMean } from '../util/suggest';
import { parseYaml } from '../yaml/parse';
import { validated } from '../yaml/validate';
import { namesResource, resourcePattern } from './waivers';

export const WAIVER_ANNOTATION = 'hermes-check/waive';

const listSchema = { ...schema.properties.waivers, definitions: schema.definitions };

/** The waivers that objects carry, each for its own object. `values` are the user's, which a chart may have put there. */
export function waiversOn(resources: readonly Resource[], target: string, values: readonly ValuesLayer[]): Waiver[] {
  return resources
    .filter(hasWaivers)
    .flatMap((resource) => waiversOnObject(resource, values))
    .map((waiver) => ({ ...waiver, target }));
}

export function hasWaivers(resource: Resource): boolean {
  return annotationOf(resource, WAIVER_ANNOTATION) !== undefined;
}

function waiversOnObject(object: Resource, values: readonly ValuesLayer[]): Waiver[] {
  // A live object may be another team's.
  if (object.live) return annotatedByOthers(object).map((waiver) => forItself(waiver, object));
  if (!isRendered(object))
    return annotated(object).map((waiver) =>
      isGitOpsObject(object) && waiver.resource ? waiver : forItself(waiver, object),
    );
  const given = valueThatAnnotates(object, values);
  if (given)
    return annotated(object).map((waiver) => ({
      ...forItself(waiver, object),
      location: locate(given.origin, given.path),
    }));
  return annotatedByOthers(object).map((waiver) => ({
    resource: resourcePattern(object),
    ...waiver,
    ignored: 'the chart writes it',
  }));
}

/** A template's origin has no lines, and the saved output of `helm template` names its templates. */
function isRendered({ origin, text = '' }: Resource): boolean {
  return (origin !== undefined && !origin.lineOf) || /^# Source: /m.test(text);
}

function valueThatAnnotates(
  object: Resource,
  layers: readonly ValuesLayer[],
): { origin?: Origin; path: FieldPath } | undefined {
  const text = annotationOf(object, WAIVER_ANNOTATION)?.trim();
  return layers
    .flatMap(({ values, origin }) => scalarsOf(values).map(([path, value]) => ({ origin, path, value })))
    .findLast(({ value }) => typeof value === 'string' && value.trim() === text);
}

function forItself(waiver: Waiver, object: Resource): Waiver {
  return waiver.resource === undefined || namesResource(waiver.resource, object)
    ? { ...waiver, resource: resourcePattern(object) }
    : { ...waiver, ignored: `it is on ${describeResource(object)}, and an annotation covers only its own object` };
}

/** A bad entry that is not the user's does not stop the check. */
function annotatedByOthers(object: Resource): Waiver[] {
  try {
    return annotated(object);
  } catch (error) {
    expectedOnly(error);
    return [];
  }
}

/** The waivers on a HelmRelease or an Application, which cover the release that it stands for. */
export function waiversOnPin(pin: Resource, target: string): Waiver[] {
  return checkedWaivers(annotated(pin), annotationOrigin(pin)).map((waiver) => ({ ...waiver, target }));
}

/** Gives each waiver its line. It refuses a misspelt rule, and a waiver that would silence a whole rule by accident. */
export function checkedWaivers(waivers: readonly Waiver[], origin: Origin): Waiver[] {
  return waivers.map((waiver, index) => {
    const location = locate(origin, [index]);
    assertRule(waiver.rule, location);
    if (waiver.resource ?? waiver.path ?? waiver.fingerprint) return { ...waiver, location };
    throw new CheckError('a waiver needs a resource, a path or a fingerprint', location);
  });
}

/** `others` are the further names that may stand in a rule's place. */
export function assertRule(name: string, location: Location | undefined, others: readonly string[] = []): void {
  const known = [...allRules.map(({ id }) => id), ...others];
  if (!known.includes(name)) throw new CheckError(`there is no rule "${name}"${didYouMean(name, known)}`, location);
}

function annotated(resource: Resource): Waiver[] {
  const text = annotationOf(resource, WAIVER_ANNOTATION);
  if (text === undefined) return [];
  const origin = annotationOrigin(resource);
  const value = parseYaml(text, origin.file, origin.lineOf?.([])) ?? [];
  const waivers = validated<Waiver[]>(isObject(value) ? [value] : value, origin, listSchema);
  return waivers.map((waiver) => ({ ...waiver, location: locate(origin) }));
}

function annotationOrigin(resource: Resource): Origin {
  const location = locate(resource.origin, ['metadata', 'annotations', WAIVER_ANNOTATION]);
  return { file: location?.file ?? describeResource(resource), lineOf: () => location?.line };
}
