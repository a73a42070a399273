import type { Installation } from '../declarations/flux/installation';
import type { Dependency } from '../model/dependency';
import type { Engine } from '../model/engine';
import type { NotChecked } from '../model/finding';
import type { Refusal } from '../model/refusal';
import type { Pin } from '../model/report';
import type { Side } from '../model/request';
import type { Resource } from '../model/resource';
import type { Place } from '../sources/tree';
import type { CheckError } from '../util/errors';
import type { Json, JsonObject } from '../util/json';
import type { Location } from '../util/location';
import type { UnresolvedInputs } from './unresolved-inputs';

/** What a controller applies as one: a HelmRelease, a Flux Kustomization, an Application, a helmfile's release, a chart or a folder. */
export interface Deployable extends Placement {
  /** Its name within its cluster. */
  readonly name: string;
  /** What it is known by within its cluster, from one revision to the next. */
  readonly identity: string;
  readonly location: () => Location;
  readonly releaseName: string;
  readonly namespace: string;
  readonly engine: Engine;
  /** Deleting the object that declares it deletes what it applied. */
  readonly cascades: boolean;
  /** The identities of the releases below it that it uninstalls, as a helmfile does with `installed: false`. */
  readonly uninstalls?: readonly string[];
  /** The names that Flux knows its release by. When one changes, Flux uninstalls the release and installs it again. */
  readonly installation?: Installation;
  /** The deployables of its controller's cluster that must be ready first. */
  readonly dependencies?: readonly Dependency[];
  readonly upgrade?: UpgradeSettings;
  /** How a first install differs from an upgrade. */
  readonly firstInstall?: { readonly engine: Engine; readonly noHooks: boolean };
  /** The engine of an upgrade, where it depends on how the deployed release was applied. */
  readonly engineAfter?: (deployed: Engine) => Engine;
  /** What is taken for granted of its controller. */
  readonly assumed?: readonly string[];
  readonly kubeVersion?: string;
  readonly apiVersions?: readonly string[];
  readonly content: DeployableContent;
}

export type Action = 'install' | 'upgrade';

/** How the controller upgrades, beyond what the engine says. */
export interface UpgradeSettings {
  /** As `helm upgrade --reuse-values` and `--no-hooks`. */
  readonly reusesValues?: boolean;
  readonly noHooks?: boolean;
  /** The entries of an Application's `ignoreDifferences` that a sync obeys. */
  readonly ignoredFields?: JsonObject[];
}

/** Where a deployable was found. */
export interface Placement {
  /** Empty when the repo does not name it. */
  readonly cluster: string;
  /** The object that declares it, and the deployable that applies that object. */
  readonly declaration?: Resource;
  readonly parent?: Deployable;
  /** The repo has entry points, and none leads here. */
  readonly unreached?: boolean;
}

/** What a deployable applies. */
export interface DeployableContent {
  readonly pins: readonly MovablePin[];
  /** Equal in two revisions only if the deployable renders the same. It needs no network. */
  readonly inputs: () => Json | Promise<Json>;
  /** What to render. Without an `action` it is what is deployed, under whichever settings let it through. */
  readonly side: (action?: Action) => Promise<Side>;
  /** The objects that are known without rendering a chart. */
  readonly objects?: readonly Resource[];
  /** The files of the repo that it reads, by their names in a report. A chart counts as its Chart.yaml. */
  readonly files?: readonly string[];
  /** Its chart, when that is in the repo. */
  readonly chart?: { readonly name?: string; readonly folder: Place };
  /** Whether the repo's text from which it is rendered holds a word. Absent when `objects` tells all. */
  readonly mentions?: (word: string) => boolean;
  /** The branch that it follows, when the working tree is taken for that. */
  readonly branch?: string;
  /** Its chart renders Applications or Flux objects. */
  readonly declaresDeployables?: boolean;
  readonly unresolved?: UnresolvedInputs;
  readonly refusals?: readonly Refusal[];
  /** It is not evaluated at all. Under `--base`, that is a gap only when its inputs change. */
  readonly unread?: NotChecked;
  /** Why it cannot be rendered. */
  readonly failure?: CheckError;
  /** The parts of it that cannot be read, and are left out. */
  readonly missing?: readonly NotChecked[];
}

/** A pinned version, and the way to try another. */
export interface MovablePin {
  readonly pin: () => Pin;
  /** Set for one of a chart's dependencies: its alias or name. */
  readonly dependency?: string;
  /** Absent when the pin is no version of anything, such as a folder of this repo. */
  readonly move?: {
    /** The source's versions, of which those up to `floor` may be left out. */
    readonly versions: (floor: string) => Promise<string[]>;
    readonly sideAt: (version: string) => Promise<Side>;
  };
}

/** An object that declares deployables, and where it was found. */
export interface Declared extends Placement {
  readonly declaration: Resource;
  readonly parent: Deployable;
}

/** The deployables that lead to one, from the entry point to itself. */
export function lineageOf(deployable: Deployable): Deployable[] {
  return deployable.parent ? [...lineageOf(deployable.parent), deployable] : [deployable];
}

/** Whether the object that declares it lies at an entry point, so that nothing in the repo applies that object. */
export function isEntryObject({ parent }: Placement): boolean {
  return parent?.declaration === undefined;
}

/** The identity of its Application or kustomization. The deployables of one differ only after the `#`. */
export function familyOf({ identity }: Deployable): string {
  return identity.replace(/#.*/, '');
}

/** The file that declares it. */
export function fileOf({ declaration, identity }: Deployable): string {
  return declaration?.origin?.file ?? identity;
}

/** The name in a report. A deployable that no object declares is named by its path, which tells its cluster already. */
export function targetName({ cluster, name, declaration }: Deployable): string {
  return cluster && declaration ? `${cluster}/${name}` : name;
}
