import type { GatheredUpgrade } from '../gather/upgrade';
import { secretsOf } from '../model/known-secrets';
import type { Results } from '../model/report';
import { type Resource, isCrd, withBody } from '../model/resource';
import { objectsOf } from '../model/upgrade';
import { rulesFor } from '../rules';
import { runRules } from '../rules/run';
import { allDefaultsOf } from '../values/settings';
import { waiversOn } from '../verdict/waiver-annotations';
import { describeTarget } from './target';

/** Runs the rules on what was gathered. It is pure, so it may be asked again with other facts. */
export function judgeUpgrade(gathered: GatheredUpgrade): Results {
  const { target, upgrade, notChecked, lookedUp, secretCopies, showDiff } = gathered;
  const judged = runRules(rulesFor(upgrade), upgrade, target);
  const values = [upgrade.old.values.merged, upgrade.new.values.merged];
  const own = [...objectsOf(upgrade.old), ...objectsOf(upgrade.new)];
  const defaults = [upgrade.old, upgrade.new].flatMap(({ chart }) => (chart ? [allDefaultsOf(chart)] : []));
  const resources = [...(showDiff ? own.map(parsedUnlessCrd) : own), ...upgrade.objects, ...lookedUp];
  return {
    targets: [describeTarget(gathered)],
    findings: judged.findings,
    notChecked: [...notChecked.map((entry) => ({ ...entry, target })), ...judged.notChecked],
    waivers: waiversOn([...objectsOf(upgrade.new), ...upgrade.objects], target, upgrade.new.values.layers),
    secrets: [secretsOf({ values, defaults, resources, fromSecrets: secretCopies }, target)],
  };
}

/** A large ConfigMap is searched for secrets only once it is parsed, and its text is about to be shown. */
function parsedUnlessCrd(resource: Resource): Resource {
  return isCrd(resource) ? resource : withBody(resource, resource.body);
}
