import schema from '../../schemas/config.schema.json';
import { CheckError } from '../model/errors';
import { isObject } from '../model/json';
import { type Origin, locate } from '../model/location';
import { type Resource, annotationOf, describeResource } from '../model/resource';
import type { Waiver } from '../model/waiver';
import { parseYaml } from '../yaml/parse';
import { validated } from '../yaml/validate';
import { resourcePattern } from './waivers';

export const WAIVER_ANNOTATION = 'hermes-check/waive';

const listSchema = { ...schema.properties.waivers, definitions: schema.definitions };

/** The waivers that objects carry. One that names no resource or fingerprint is about the object itself. */
export function waiversOn(resources: readonly Resource[], target: string): Waiver[] {
  return resources.flatMap((resource) =>
    annotated(resource).map((waiver) => ({
      ...waiver,
      target,
      resource: waiver.resource ?? (waiver.fingerprint ? undefined : resourcePattern(resource)),
    })),
  );
}

/** The waivers on a HelmRelease or an Application, which cover the release that it stands for. */
export function waiversOnPin(pin: Resource, target: string): Waiver[] {
  return checkedWaivers(annotated(pin), annotationOrigin(pin)).map((waiver) => ({ ...waiver, target }));
}

/** Gives each waiver its line, and refuses one that would silence a whole rule by accident. */
export function checkedWaivers(waivers: readonly Waiver[], origin: Origin): Waiver[] {
  return waivers.map((waiver, index) => {
    const location = locate(origin, [index]);
    if (waiver.resource ?? waiver.path ?? waiver.fingerprint) return { ...waiver, location };
    throw new CheckError('a waiver needs a resource, a path or a fingerprint', location);
  });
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
