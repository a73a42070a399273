import { isAliasChange } from '../deprecations/alias';
import type { GatheredUpgrade } from '../gather/upgrade';
import { changesOf } from '../model/changes';
import type { Finding } from '../model/finding';
import { secretsOf } from '../model/known-secrets';
import type { Results, Target } from '../model/report';
import { keyOf, sameText } from '../model/resource';
import { type Upgrade, objectsOf } from '../model/upgrade';
import { rulesFor } from '../rules';
import { runRules } from '../rules/run';
import { sameJson } from '../util/json';
import { waiversOn } from '../verdict/waiver-annotations';

/** Runs the rules on what was gathered. It is pure, so it may be asked again with other facts. */
export function judgeUpgrade({ target, upgrade, assumed, notChecked, lookedUp }: GatheredUpgrade): Results {
  const judged = runRules(rulesFor(upgrade), upgrade, target);
  const values = [upgrade.old.values.merged, upgrade.new.values.merged];
  const resources = [...objectsOf(upgrade.old), ...objectsOf(upgrade.new), ...upgrade.objects, ...lookedUp];
  return {
    targets: [describeTarget(target, upgrade, assumed)],
    findings: dropDuplicates(judged.findings),
    notChecked: [...notChecked.map((entry) => ({ ...entry, target })), ...judged.notChecked],
    waivers: waiversOn([...objectsOf(upgrade.new), ...upgrade.objects], target, upgrade.new.values.layers),
    secrets: [secretsOf({ values, resources }, target)],
  };
}

function describeTarget(name: string, upgrade: Upgrade, assumed: string[]): Target {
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
    objects: upgrade.evidence.renderFailure === undefined ? objects : undefined,
  };
}

/** Where a CRD's own marker and the registry report one deprecation, the registry says more. */
function dropDuplicates(findings: readonly Finding[]): Finding[] {
  const placeOf = ({ resource, path }: Finding): string => `${resource && keyOf(resource)} ${path}`;
  const registered = new Set(findings.filter(({ surface }) => surface === 'registry').map(placeOf));
  return findings.filter(
    (finding) => finding.surface === 'registry' || finding.effect !== 'deprecated' || !registered.has(placeOf(finding)),
  );
}
