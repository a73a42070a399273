import type { Location } from '../util/location';
import type { Component, Entry, Policy, Recognition, RegistryFile } from './registry';

/** What is known about deprecations, and the versions and date to judge them by. */
export interface DeprecationCatalog {
  readonly projects: () => readonly Project[];
  /** The user's own files, which have the last word over one that a chart carries. */
  readonly userFiles: readonly RegistryFile[];
  /** Versions by project or component name, from `--target`. They beat `pins`. */
  readonly versions: ReadonlyMap<string, string>;
  readonly pins: readonly VersionPin[];
  /** `2026-07-28`. */
  readonly today: string;
}

/** All that the registry files say about one project. */
export interface Project {
  readonly name: string;
  readonly title: string;
  readonly recognise: Recognition;
  readonly components: readonly Component[];
  readonly policy?: Policy;
  readonly entries: readonly Entry[];
}

/** A version of a project or a component that the input itself states. */
export interface VersionPin {
  readonly name: string;
  /** A release channel follows a `+`: `1.2.0+experimental`. */
  readonly version: string;
  readonly location?: Location;
  /** It is only known to be `version` or later, and perhaps to come before another. */
  readonly orLater?: { readonly before?: string };
}
