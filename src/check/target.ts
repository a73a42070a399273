import { objectChangesOf } from '../analysis/changes';
import { upgradeNotesOf } from '../analysis/upgrade-notes';
import { isAliasChange } from '../deprecations/alias';
import type { GatheredUpgrade } from '../gather/upgrade';
import { changesOf } from '../model/changes';
import type { Target } from '../model/report';
import { sameText } from '../model/resource';
import { sameJson } from '../util/json';

/** What a report says about a comparison, apart from its findings. */
export function describeTarget({ target: name, upgrade, assumed, showDiff }: GatheredUpgrade): Target {
  const isRendered = upgrade.evidence.renderFailure === undefined;
  const notes = upgrade.old.chart && upgrade.new.chart ? upgradeNotesOf(upgrade.old.chart, upgrade.new.chart) : [];
  const { added, removed, kept } = changesOf(upgrade);
  const unchanged = kept.filter(
    (pair) =>
      sameText(pair.old, pair.new) || sameJson(pair.old.body, pair.new.body) || isAliasChange(pair, upgrade.catalog),
  ).length;
  const objects = { added: added.length, changed: kept.length - unchanged, removed: removed.length, unchanged };
  return {
    name,
    from: upgrade.old.version,
    to: upgrade.new.version,
    engine: upgrade.engine.name,
    kubeVersion: upgrade.cluster.kubeVersion,
    serverSide: upgrade.engine.serverSide,
    assumed: assumed.length > 0 ? assumed : undefined,
    objects: isRendered ? objects : undefined,
    changes: isRendered && showDiff ? objectChangesOf(upgrade) : undefined,
    notes: notes.length > 0 ? notes : undefined,
  };
}
