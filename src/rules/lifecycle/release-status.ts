import { shellCommand } from '../../model/words';
import type { Rule } from '../rule';

export const releaseNotUpgradable: Rule = {
  id: 'release-not-upgradable',
  surface: 'manifest',
  effect: 'rejected',
  title: 'Helm will not upgrade the release in its present state',
  explanation:
    'Helm refuses to upgrade while the newest revision is pending, which is also what an interrupted run leaves ' +
    'behind, and when the release was uninstalled with its history kept.',
  example: 'A CI job was cancelled during an upgrade, and the release is stuck in pending-upgrade.',
  remedy: 'Wait for the other operation or roll it back. Install an uninstalled release again with --install.',
  *check({ evidence: { blockingStatus: status }, releaseName, namespace, engine }) {
    // helm-controller waits for its own running upgrade, and unlocks one that was interrupted.
    if (status === undefined || engine.name === 'flux') return;
    if (!status.startsWith('pending')) {
      yield {
        message: `The newest revision is ${status}, so there is no deployed release to upgrade.`,
        fix: 'Add --install to install it again.',
      };
      return;
    }
    // A first install has no earlier revision to go back to.
    const undo = status === 'pending-install' ? 'uninstall' : 'rollback';
    const cost = undo === 'uninstall' ? ', which deletes all that it installed, claims too' : '';
    yield {
      message: `The newest revision is ${status}, so Helm takes another operation to be in progress.`,
      fix: `Wait for it. If it was interrupted, undo it${cost}:\n${shellCommand('helm', undo, '-n', namespace, releaseName)}`,
    };
  },
};
