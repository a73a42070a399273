import {
  type Applied,
  type ClusterChange,
  type ClusterIndex,
  describeName,
  describeOwner,
} from '../../analysis/repo/cluster-index';
import { needsOf } from '../../analysis/repo/needs';
import { isControllerKind } from '../../declarations/crds';
import { readKustomization } from '../../declarations/flux/kustomization';
import { APPLICATION, FLUX_KUSTOMIZATION } from '../../declarations/kinds';
import { dataOf } from '../../kubernetes/keyed-data';
import { isAddOn } from '../../kubernetes/served-apis';
import { groupKindOf, isCrd, keyOf } from '../../model/resource';
import { isEncrypted, isSealed } from '../../model/sops';
import { formatLocation } from '../../util/location';
import type { Rule } from '../rule';
import { type Fault, broughtAbout, placeOf } from './cluster-rule';

export const sopsNotDecrypted: Rule<ClusterChange> = {
  id: 'sops-not-decrypted',
  surface: 'manifest',
  effect: 'rejected',
  title: 'An encrypted file is applied by something that does not decrypt',
  explanation:
    'A Kustomization decrypts only with `spec.decryption`, which its children do not inherit, and Argo CD only through a plugin. An encrypted object is refused. A Secret that is generated from an encrypted file is applied with the ciphertext in it.',
  example: 'A SOPS-encrypted Secret is added to a folder whose Kustomization has no `decryption`.',
  remedy: 'Set `spec.decryption` in the Kustomization that applies the file.',
  check: (change) => broughtAbout(change, (index) => index.applied.flatMap((entry) => faultsOf(index, entry))),
};

function faultsOf(index: ClusterIndex, entry: Applied): Fault[] {
  const { object, owner } = entry;
  const { declaration } = owner;
  const kind = declaration && groupKindOf(declaration);
  const isFlux = declaration && kind === FLUX_KUSTOMIZATION;
  if (isFlux ? readKustomization(declaration).decrypts : kind !== APPLICATION) return [];
  // An operator may have a kind of its own that holds SOPS data.
  if (isCrd(object) || (isAddOn(object) && !isControllerKind(object))) return [];
  const values = object.kind === 'Secret' ? [...dataOf(object).values()] : [];
  if (!isSealed(object) && !values.some((text) => text.includes('ENC[AES256_GCM,'))) return [];

  const isValues = (): boolean =>
    needsOf(index).some((need) => need.stopsController && describeName(need.reference.target) === describeName(object));
  const describe: Fault['describe'] = () => ({
    ...placeOf(entry),
    // A program may decrypt a whole file itself.
    effect: isSealed(object) ? undefined : values.some(isEncrypted) || isValues() ? 'regression' : 'breaking',
    message: `It is SOPS-encrypted, and ${describeOwner(owner)}, which applies it, does not decrypt.`,
    fix: isFlux
      ? `Set spec.decryption at ${formatLocation(owner.location())}, with provider: sops and the secretRef of your key.`
      : 'Render the Application with a plugin that decrypts, or have an operator make the Secret.',
  });
  return [{ about: keyOf(object), describe }];
}
