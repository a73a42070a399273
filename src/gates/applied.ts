import { type FieldSet, keyFieldOf, parseFieldSets } from '../kubernetes/engine/field-sets';
import { lastAppliedIn } from '../kubernetes/last-applied';
import { type Resource, refOf } from '../model/resource';
import { type Json, type JsonObject, asObject, objectsIn } from '../util/json';
import { valueAt } from '../util/path';

/** The manifest that `manager` sent for a live object: without the server's defaults and others' edits, where it tells. */
export function appliedManifest(live: Resource, manager: string): Resource {
  const { apiVersion, kind, namespace, name } = live;
  const written = ownedPart(live, manager) ?? lastAppliedIn(live.body) ?? live.body;
  const { labels, annotations } = asObject(written.metadata);
  const metadata = { name, namespace, labels, annotations };
  const body = JSON.parse(JSON.stringify({ apiVersion, kind, ...written, metadata, status: undefined })) as JsonObject;
  return { ...refOf(live), body };
}

function ownedPart({ body }: Resource, manager: string): JsonObject | undefined {
  const entries = objectsIn(valueAt(body, 'metadata.managedFields')).filter(
    (entry) => entry.manager === manager && entry.operation === 'Apply',
  );
  if (entries.length === 0) return undefined;
  return asObject(select(body, parseFieldSets(entries.map((entry) => entry.fieldsV1))));
}

function select(value: Json, fields: FieldSet): Json {
  if (fields.size === 0) return value;
  if (Array.isArray(value)) {
    return value.flatMap((item) => {
      const owned = [...fields].find(([id]) => identifies(id, item));
      return owned ? [select(item, owned[1])] : [];
    });
  }
  const entries = Object.entries(asObject(value)).flatMap(([key, item = null]) => {
    const below = fields.get(`f:${key}`);
    return below ? [[key, select(item, below)] as const] : [];
  });
  return Object.fromEntries(entries);
}

function identifies(id: string, item: Json): boolean {
  if (!id.startsWith('k:')) return id === `v:${JSON.stringify(item)}`;
  const key = JSON.parse(id.slice(2)) as JsonObject;
  return Object.entries(key).every(([field, value]) => keyFieldOf(item, field) === value);
}
