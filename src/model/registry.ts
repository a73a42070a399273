// The registry format, version 1. schemas/registry.schema.json says the same to editors; docs/registry.md to people.

export const REGISTRY_VERSION = 1;

/** What a chart calls the registry file that it carries beside its Chart.yaml. */
export const CHART_REGISTRY_FILE = 'hermes-check-registry.yaml';

export type SurfaceType =
  | 'api'
  | 'field'
  | 'label'
  | 'annotation'
  | 'volume'
  | 'values-key'
  | 'rbac-verb'
  | 'condition'
  | 'reason'
  | 'metric'
  | 'metric-label'
  | 'flag'
  | 'warning'
  | 'finalizer'
  | 'short-name';

/** One file. Versions may leave out a patch of 0 and may start with `v`; dates are `2027-01-01`. */
export interface RegistryFile {
  readonly registryVersion: typeof REGISTRY_VERSION;
  /** The name for `--target`. */
  readonly project: string;
  readonly title?: string;
  /** The source of every entry that names none. */
  readonly source?: string;
  readonly recognise?: Recognition;
  /** Programs that share the project's version numbers but are pinned and upgraded one by one. */
  readonly components?: readonly Component[];
  readonly policy?: Policy;
  readonly deprecations?: readonly WrittenEntry[];
}

/** Where a version of a project or component is written down. */
interface VersionSigns {
  /** Matched against the end of an image's repository, so that mirrors count. */
  readonly images?: readonly string[];
  /** Variables of scripts and CI jobs. */
  readonly variables?: readonly string[];
  /** GitHub Actions whose `version` input, or else whose ref, is the version. */
  readonly actions?: readonly string[];
}

export interface Recognition extends VersionSigns {
  /** More names for `--target`. */
  readonly aliases?: readonly string[];
  /** `owner/name`, matched against the end of a git remote. */
  readonly repositories?: readonly string[];
  /** The API groups that the project defines. */
  readonly groups?: readonly string[];
  /** By kind: what else kubectl calls it. */
  readonly shortNames?: Readonly<Record<string, readonly string[]>>;
  readonly charts?: readonly ChartSign[];
  readonly objects?: readonly ObjectSign[];
}

export interface ChartSign {
  readonly name: string;
  /** Words in the URL of a chart that has the same name and is another's. */
  readonly notFrom?: readonly string[];
  /** Which field of Chart.yaml holds the project's version; `version` unless given. */
  readonly versionFrom?: 'version' | 'appVersion';
  /** For pins, which show no appVersion: from each chart version on, the lowest version of the project inside. */
  readonly appVersions?: Readonly<Record<string, string>>;
}

/** An object that states the version. Paths are written as in entries. */
export interface ObjectSign {
  readonly kind: string;
  readonly where?: Readonly<Record<string, string>>;
  readonly version: string;
  readonly channel?: string;
}

export interface Component extends VersionSigns {
  readonly name: string;
}

export interface Entry {
  readonly surface: SurfaceType;
  /** An apiVersion, a path, a key, a verb, a metric, a flag or a warning's text. */
  readonly name: string;
  /** The API group of `kinds` or `resources`; the project's groups unless given. The core group is `''`. */
  readonly group?: string;
  /** Every kind unless given. `Pod` stands for pod templates too. */
  readonly kinds?: readonly string[];
  /** Only in objects of this name. */
  readonly objectName?: string;
  /** Only this value of a field is deprecated. */
  readonly equals?: string;
  /** No finding while one of these paths is set too. */
  readonly unlessSet?: readonly string[];
  /** For an RBAC verb: the resources that it is granted on, and the roles that grant it (`*` is a wildcard). */
  readonly resources?: readonly string[];
  readonly roles?: readonly string[];
  /** For a metric label, a condition or a reason: the metrics that carry it (`*` is a wildcard). */
  readonly metrics?: readonly string[];
  /** The release channel that the versions below hold for. */
  readonly channel?: string;

  readonly deprecatedIn?: string;
  readonly deprecatedOn?: string;
  /** A promise, where `removedIn` is a fact: it never makes a use an error. */
  readonly earliestRemoval?: { readonly version?: string; readonly date?: string; readonly apiVersion?: string };
  readonly removedIn?: string;
  readonly removedOn?: string;
  /** What a use meets from `removedIn` on; unless given, an API is `rejected`, a flag `fails`, the rest `ignored`. */
  readonly afterRemoval?: 'rejected' | 'ignored' | 'fails' | 'works';
  /** A key of the chart's values that, when true, undoes the removal. */
  readonly servedAgainBy?: string;

  /** The successor, spelt like `name`. */
  readonly replacement?: string;
  readonly replacementKind?: string;
  readonly replacementSince?: string;
  /** The replacement is another name for the same API: same fields, same meaning. */
  readonly alias?: boolean;
  /** Writing `replacement` for `name` is the whole migration, where the object meets these conditions. */
  readonly rewrite?: boolean | { readonly unlessSet?: readonly string[]; readonly onlyIfSet?: readonly string[] };
  /** A sentence for the user on getting through. */
  readonly advice?: string;
  readonly source?: string;
}

/** As written: several names may share one entry, and an entry may take back an earlier file's. */
export interface WrittenEntry extends Omit<Entry, 'name'> {
  readonly name: string | readonly string[];
  readonly withdrawn?: boolean;
}

/**
 * `source-marker`: a `// Deprecated:` comment with the target version and earliest date.
 * `schema-description`: a schema description that starts with `DEPRECATED:`.
 * `warning`: a warning on use that names the surface (webhook, chart, `# HELP` line or log line).
 * `changelog`: an entry under `### Deprecated`, or for a removal under `### Removed` and naming the deprecating release.
 * `table`: a row in the active table, or for a removal in the historical one.
 */
export type Step = 'source-marker' | 'schema-description' | 'warning' | 'changelog' | 'table';

export type BreakingChange =
  | 'default-changed'
  | 'required-added'
  | 'type-changed'
  | 'validation-tightened'
  | 'rbac-verb-removed'
  | 'finalizer-renamed'
  | 'short-name-removed';

export interface Period {
  readonly minors?: number;
  readonly months?: number;
}

export interface SurfacePolicy {
  /** What one release must ship for a deprecation to count. */
  readonly steps?: readonly Step[];
  /** The smallest release that may remove it: `api-version` is the next major version of the API. */
  readonly removal: 'minor' | 'major' | 'api-version';
  /** How long a rename keeps both names working: through the lead time, or for a period of its own. */
  readonly renameWindow?: 'lead-time' | Period;
}

export interface Policy {
  readonly source?: string;
  /** The surfaces that the policy covers; it promises nothing about the others. */
  readonly surfaces?: Readonly<Partial<Record<SurfaceType, SurfacePolicy>>>;
  /** Both must pass, from the release that completed the steps. */
  readonly leadTime?: Period;
  /** A major release may remove anything deprecated; coming before the lead time is then only a warning. */
  readonly majorWaivesLeadTime?: boolean;
  /** Before 1.0 a minor release stands in for the major, and the lead time holds. */
  readonly minorIsMajorBeforeOne?: boolean;
  /** A removal in a minor release needs a commit whose subject starts so, such as `feat!:`. */
  readonly removalCommit?: string;
  readonly removalSteps?: readonly Step[];
  readonly reservedForMajor?: readonly BreakingChange[];
  /** API versions in which no field may be removed or changed, whatever the release. */
  readonly frozenApiVersions?: readonly string[];
  /** A finding says so when this many minor releases or fewer are left. */
  readonly closeToRemoval?: number;
  /** With this variable `true` in one of the project's containers, its deprecation warnings become rejections. */
  readonly strictVariable?: string;
  /** One finding for a file on a deprecated API, however many documents it holds. */
  readonly oneFindingPerFile?: boolean;
  readonly skew?: {
    /** The components that read the user's documents, and so must know an API before it is used. */
    readonly upgradeFirst: readonly string[];
    /** What else follows from upgrading them. */
    readonly note?: string;
  };
  /** Where the project's repository keeps things, as globs from its root. */
  readonly files?: {
    readonly changelog?: string;
    readonly deprecations?: string;
    readonly schemas?: readonly string[];
  };
}
