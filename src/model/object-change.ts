import type { Json } from '../util/json';
import type { ResourceRef } from './resource';

/** An object that an upgrade adds, removes or changes. */
export interface ObjectChange {
  resource: ResourceRef;
  action: 'added' | 'removed' | 'changed';
  /** Set for what the engine does not track: a hook, or a file of the chart's `crds/`. */
  untracked?: 'hook' | 'crds';
  /** The whole object, when it is removed or added. */
  before?: Json;
  after?: Json;
  /** In the order in which they turn the old object into the new one. */
  fields?: FieldChange[];
  highlights?: Highlight[];
  /** The config leaves it out of the display. */
  folded?: 'ignored';
}

/** An operation of a JSON Patch, with both of its values. */
export interface FieldChange {
  op: 'add' | 'remove' | 'replace';
  /** For people, with a list's items named by their keys: `spec.containers[name=app].image`. */
  path: string;
  /** A JSON Pointer. */
  pointer: string;
  before?: Json;
  after?: Json;
  /** Why it is counted, and not shown. */
  folded?: Fold;
}

export type Fold = 'version' | 'checksum' | 'random' | 'description' | 'ignored';

export const TOPICS = ['image', 'replicas', 'resources', 'ports', 'storage', 'permissions'] as const;
export type Topic = (typeof TOPICS)[number];

/** A change of the kind that reviewers look for first. */
export interface Highlight {
  topic: Topic;
  /** The container, port or claim template, where an object has several. */
  name?: string;
  before?: string;
  after?: string;
}
