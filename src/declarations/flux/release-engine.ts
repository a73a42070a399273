// How helm-controller applies a HelmRelease.
import { type Engine, engineOf } from '../../model/engine';
import type { FluxBehaviour } from '../behaviour';
import type { HelmAction, HelmRelease } from './helm-release';

export function installEngine({ install, account }: HelmRelease, flux: FluxBehaviour): Engine {
  return { ...engineOfAction(install, install.serverSide ?? flux.installsServerSide), account };
}

/** Unless told otherwise, an upgrade applies as the revision before it did. */
export function upgradeEngine({ upgrade, account }: HelmRelease, wasServerSide: boolean): Engine {
  return { ...engineOfAction(upgrade, upgrade.serverSide ?? wasServerSide), wasServerSide, account };
}

function engineOfAction({ force, takesOwnership, crds, waits, remediation }: HelmAction, serverSide: boolean): Engine {
  return engineOf('flux', {
    waits,
    rollsBack: remediation === 'rollback',
    serverSide,
    replace: force && !serverSide,
    takeOwnership: takesOwnership,
    crds: crds ?? (serverSide ? 'create-maybe-update' : 'create'),
  });
}
