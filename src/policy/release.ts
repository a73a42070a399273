import type { Definition } from '../kubernetes/crd/definition';
import type { Chart } from '../model/chart';
import type { SurfaceType } from '../model/registry';
import type { Resource } from '../model/resource';
import type { Location, Origin } from '../util/location';

/** A file of a project, by its path from the root. */
export interface TextFile {
  readonly file: string;
  readonly text: string;
}

/** Something that a project's users can lean on. */
export interface Surface {
  readonly type: SurfaceType;
  /** As a registry entry spells it. */
  readonly name: string;
  /** The kind of an API or a field, the chart of a values key, the resource of a verb, the metric of a label. */
  readonly owner?: string;
  /** For a field. */
  readonly apiVersion?: string;
  /** Its own documentation: a schema's description, a metric's or a flag's help. */
  readonly description?: string;
  /** Finding a line can cost a parse, so it waits for a finding. */
  readonly locate: () => Location | undefined;
}

export function surfaceKey({ type, owner, apiVersion, name }: Omit<Surface, 'locate'>): string {
  return [type, apiVersion, owner, name].filter(Boolean).join(':');
}

/** A kind, defined by a CRD or by one JSON Schema a version. */
export interface Api {
  readonly definition: Definition;
  readonly originOf: (version: string | undefined) => Origin | undefined;
}

export interface ValuesKey extends Surface {
  /** The type of its default; absent when values.yaml gives none. */
  readonly valueType?: string;
}

export interface ProjectChart {
  readonly name: string;
  readonly version: string;
  readonly source: Chart;
  /** Its place in the project. */
  readonly folder: string;
  /** The keys that values.yaml lists or a template names. */
  readonly keys: readonly ValuesKey[];
  /** Whether a template or a subchart gets the key, listed or not. */
  readonly reads: (key: string) => boolean;
  /** All templates but the notes, joined. */
  readonly templates: string;
  /** What its templates and notes say about deprecations. */
  readonly notices: readonly string[];
  /** Its objects with default values; absent when it does not render. */
  readonly objects?: readonly Resource[];
  readonly failure?: string;
}

export interface ChangelogSection {
  /** Absent for "Unreleased". */
  readonly version?: string;
  readonly date?: string;
  readonly location: Location;
  readonly deprecated: readonly string[];
  readonly removed: readonly string[];
}

/** A row of the active or the historical table. */
export interface TableRow {
  readonly historical: boolean;
  /** The first cell, as written. */
  readonly surface: string;
  readonly type?: SurfaceType;
  readonly deprecatedIn?: string;
  readonly removedIn?: string;
  readonly replacement?: string;
  readonly earliestRemoval: { readonly version?: string; readonly date?: string };
  readonly location: Location;
}

export interface SourceCode {
  readonly surfaces: readonly Surface[];
  /** Every string literal. */
  readonly literals: ReadonlySet<string>;
  /** The statements that say something about a deprecation. */
  readonly notices: readonly string[];
  /** The `Deprecated:` comments on struct fields. */
  readonly markers: readonly { readonly field: string; readonly text: string }[];
}

/** What a project's files say at one revision. */
export interface ProjectContents {
  readonly apis: readonly Api[];
  readonly charts: readonly ProjectChart[];
  /** Absent when the project has no source files. */
  readonly code?: SourceCode;
  readonly changelog: readonly ChangelogSection[];
  readonly rows: readonly TableRow[];
}

export interface ProjectRelease extends ProjectContents {
  readonly version: string;
  /** `2026-07-28`. */
  readonly date?: string;
  /** The release has no tag here, and a later one's files stand in for it. */
  readonly usesLaterFiles?: boolean;
}
