import { type Assessment, earlyUses, judgedUses } from '../../analysis/registry/assessment';
import { assessUpgrade } from '../../analysis/registry/comparison';
import { KUBERNETES } from '../../deprecations/catalog';
import type { Inventory } from '../../deprecations/inventory';
import { catalogFor } from '../../deprecations/pins';
import { versionsOf } from '../../deprecations/status';
import { untiedValues } from '../../deprecations/uses/values';
import { describePin } from '../../deprecations/wording';
import { NEWEST_MINOR, minorOf } from '../../kubernetes/version';
import type { DeprecationCatalog } from '../../model/catalog';
import { secretsOf } from '../../model/known-secrets';
import type { Results } from '../../model/report';
import { listOf } from '../../model/words';
import { uniqueBy } from '../../util/collections';
import type { Rule } from '../rule';
import { runRules } from '../run';
import { apiTooNew, migrationSideEffect } from './skew';
import {
  deprecatedApi,
  deprecatedField,
  deprecatedInterface,
  deprecatedValuesKey,
  removedApi,
  removedField,
  removedInterface,
  removedValuesKey,
} from './surfaces';

const RULES: readonly Rule<Assessment>[] = [
  removedApi,
  apiTooNew,
  removedField,
  removedValuesKey,
  removedInterface,
  deprecatedApi,
  deprecatedField,
  deprecatedValuesKey,
  deprecatedInterface,
  migrationSideEffect,
];

export const registryRules: readonly Rule[] = RULES.map((rule) => ({
  ...rule,
  check: (upgrade) => [...rule.check(assessUpgrade(upgrade)), ...assessUpgrade(upgrade).notChecked],
}));

/** Holds one state against the registry. `target` is its name in the report. */
export function scanInventory(inventory: Inventory, given: DeprecationCatalog, target: string): Results {
  const { catalog, notChecked } = catalogFor(inventory, given);
  const uses = judgedUses(inventory, catalog);
  const early = earlyUses(inventory.resources, catalog);
  const running = inventory.servedApis && { ...catalog, versions: new Map() };
  const { paths, flags } = inventory;
  const assessment = { uses, early, running, today: catalog.today, paths, flags, notChecked };
  const judged = runRules(RULES, assessment, target);
  const versions = catalog.projects().flatMap((project) => {
    const pins = uniqueBy(versionsOf(project, catalog), ({ name, version }) => `${name} ${version}`);
    return pins.map((pin) => describePin(project, pin));
  });
  const assumed = [
    ...(versions.length > 0 ? [`The versions in use are ${listOf(versions)}`] : []),
    ...assumedOfRemovals(catalog),
  ];
  const gaps = [...notChecked, ...untiedValues(inventory, catalog.projects())];
  const values = (inventory.installs ?? []).flatMap((install) => install.values.map((written) => written.values));
  return {
    targets: [{ name: target, assumed: assumed.length > 0 ? assumed : undefined }],
    findings: judged.findings,
    notChecked: [...gaps.map((entry) => ({ ...entry, target })), ...judged.notChecked],
    secrets: [secretsOf({ values, resources: inventory.resources }, target)],
  };
}

/** What a scan for a Kubernetes past the newest known one rests on. */
export function assumedOfRemovals(catalog: DeprecationCatalog): string[] {
  const projects = catalog.projects().filter(({ name }) => name === KUBERNETES);
  const isPastWhatIsKnown = projects.some((project) =>
    versionsOf(project, catalog).some(({ version }) => minorOf(version) > NEWEST_MINOR),
  );
  return isPastWhatIsKnown ? [`Kubernetes removes no more than it had announced by 1.${NEWEST_MINOR}`] : [];
}
