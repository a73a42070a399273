import { posix } from 'node:path';
import { type Reference, namespaceOf } from '../../declarations/flux/references';
import { type Resource, groupOf } from '../../model/resource';
import { groupBy } from '../../util/collections';
import { asObject } from '../../util/json';
import type { Origin } from '../../util/location';
import type { Document, Inventory, WrittenValues } from '../inventory';
import { NOT_SCANNED, unreadValues } from './values';

export function folderOf({ origin }: { origin?: Origin }): string {
  return posix.dirname(origin?.file ?? '');
}

export function fileNameOf({ origin }: Document): string {
  return posix.basename(origin.file);
}

export function isKustomization({ apiVersion }: Resource): boolean {
  return groupOf(apiVersion) === 'kustomize.config.k8s.io';
}

/** Finds the files and objects that a release names. */
export class Lookup {
  /** With the kustomizations that state an apiVersion, which are no objects for all that. */
  readonly documents: readonly Document[];
  readonly #byName: Map<string, Resource[]>;
  readonly #byNameAndFolder: Map<string, Resource[]>;
  readonly #byFileName: Map<string, Document[]>;
  readonly #byFolder: Map<string, Document[]>;

  constructor({ resources, documents = [] }: Inventory) {
    const kustomizations = resources
      .filter(isKustomization)
      .flatMap(({ body, origin }) => (origin ? [{ value: body, origin }] : []));
    this.documents = [...documents, ...kustomizations];
    this.#byName = groupBy(resources, ({ kind, name }) => `${kind}/${name}`);
    this.#byNameAndFolder = groupBy(resources, (resource) => `${resource.kind}/${resource.name} ${folderOf(resource)}`);
    this.#byFileName = groupBy(this.documents, fileNameOf);
    this.#byFolder = groupBy(this.documents, folderOf);
  }

  documentsIn(folder: string): readonly Document[] {
    return this.#byFolder.get(folder) ?? [];
  }

  /** Namespaces are often added by a later build, so the nearest namesake stands in. */
  referredTo(from: Resource, reference: Reference): Resource | undefined {
    const name = `${reference.kind}/${reference.name}`;
    const candidates = this.#byNameAndFolder.get(`${name} ${folderOf(from)}`) ?? this.#byName.get(name) ?? [];
    return candidates.find((each) => namespaceOf(each) === reference.namespace) ?? candidates[0];
  }

  /** The scan may start above or below the folder that `path` counts from. */
  valuesFile(path: string): WrittenValues[] {
    const near = this.documentsIn(posix.dirname(path)).filter(({ origin }) => origin.file === path);
    const isSame = ({ origin: { file } }: Document): boolean =>
      `/${file}`.endsWith(`/${path}`) || `/${path}`.endsWith(`/${file}`);
    const found = near.length > 0 ? near : (this.#byFileName.get(posix.basename(path)) ?? []).filter(isSame);
    if (found.length === 0) return [unreadValues(`the values in ${path}`, NOT_SCANNED)];
    return found.map(({ value, origin }) => ({ values: asObject(value), origin }));
  }
}
