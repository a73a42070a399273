import schema from '../../schemas/config.schema.json';
import { type Resource, annotationOf, describeResource } from '../model/resource';
import type { Waiver } from '../model/waiver';
import { allRules } from '../rules';
import { CheckError, expectedOnly } from '../util/errors';
import { isObject } from '../util/json';
import { type Location, type Origin, locate } from '../util/location';
import { didYouMean } from '../util/suggest';
import { parseYaml } from '../yaml/parse';
import { validated } from '../yaml/validate';
import { namesResource, resourcePattern } from './waivers';

export const WAIVER_ANNOTATION = 'hermes-check/waive';

const listSchema = { ...schema.properties.waivers, definitions: schema.definitions };

/** The waivers that objects carry. One that names no resource or fingerprint is about the object itself. */
export function waiversOn(resources: readonly Resource[], target: string): Waiver[] {
  return resources.flatMap((resource) =>
    (resource.live ? waiversOnNeighbour(resource) : annotated(resource)).map((waiver) => ({
      ...waiver,
      target,
      resource: waiver.resource ?? (waiver.fingerprint ? undefined : resourcePattern(resource)),
    })),
  );
}

/** A live object may be another team's, so it neither waives anything but itself nor stops the check with a bad entry. */
function waiversOnNeighbour(live: Resource): Waiver[] {
  try {
    const itself = resourcePattern(live);
    return annotated(live)
      .filter(({ resource = itself }) => namesResource(resource, live))
      .map((waiver) => ({ ...waiver, resource: itself }));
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
