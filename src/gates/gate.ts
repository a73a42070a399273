import type { Folder } from '../gitops/artifact';
import type { CheckRequest } from '../model/request';
import type { Outcome } from '../verdict/verdict';
import type { Wording } from './message';

/** What the config, the flags and the rest of the change add to a comparison. */
export type Extras = Pick<CheckRequest, 'knowledge' | 'featureGates' | 'objects' | 'circumstances'>;

/** A change that a controller is about to apply, fetched and ready to be checked. */
export interface Gate extends Wording {
  /** Its folder in the team's own source, where the search for a config file starts. */
  readonly folder?: Folder;
  check(extras: Extras, configFile?: string): Promise<Outcome>;
}
