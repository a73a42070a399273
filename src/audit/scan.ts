import { type Knowledge, withPins } from '../deprecations/catalog';
import { chartSignOf } from '../deprecations/charts';
import { installsOfChart } from '../deprecations/installs';
import type { Inventory } from '../deprecations/inventory';
import { pinsOf } from '../deprecations/pins';
import { renderSide } from '../gather/render-sides';
import { type Unit, targetName } from '../gitops/deployable';
import { isInstruction } from '../gitops/kinds';
import { NO_DOUBTS } from '../gitops/unresolved-inputs';
import { redactResults } from '../model/redact';
import { type Results, joinResults } from '../model/report';
import type { Side } from '../model/request';
import { objectsOf } from '../model/upgrade';
import { scanInventory } from '../rules/registry';
import { groupBy } from '../util/collections';
import { CheckError, expectedOnly, messageOf } from '../util/errors';
import { once } from '../util/once';
import { waiversOn, waiversOnPin } from '../verdict/waiver-annotations';
import { Surroundings } from './cluster-manifests';
import { inRepo, renderSettings } from './compare';
import type { AuditOptions, Job } from './job';
import { describeUnit, floatingNote, gapsJob, withTarget } from './targets';
import { explained, withoutSecrets } from './unknowns';

/** The jobs of an audit with no mode: each unit's objects against the registry. */
export function scanJobs(units: readonly Unit[], options: AuditOptions): Job[] {
  const surroundings = new Surroundings(units);
  const byCluster = groupBy(units, ({ cluster }) => cluster);
  const known = new Map<string, Promise<Knowledge>>();
  const knowledgeIn = (cluster: string): Promise<Knowledge> =>
    once(known, cluster, async () => {
      const plain = { resources: surroundings.inCluster(cluster) };
      const inventories = [plain, ...(await componentsIn(byCluster.get(cluster) ?? [], options))];
      return withPins(
        options.knowledge,
        inventories.flatMap((inventory) => pinsOf(inventory, options.knowledge)),
      );
    });

  return units.flatMap((unit) => {
    const job = {
      name: targetName(unit),
      target: () => describeUnit(unit),
      run: async () => scan(unit, await knowledgeIn(unit.cluster), options),
    };
    return unit.payload.failure ? [gapsJob(unit)] : [job, gapsJob(unit, true)];
  });
}

/** What the charts of projects that the registry knows install. Every shard renders these few, to learn their versions. */
async function componentsIn(units: readonly Unit[], options: AuditOptions): Promise<Inventory[]> {
  const projects = options.knowledge.projects();
  const inventories: Inventory[] = [];
  for (const unit of units) {
    const pins = unit.payload.pins.map(({ pin }) => pin());
    const installs = pins.flatMap(({ chart, version, source, location }) =>
      chart && projects.some((project) => chartSignOf(project, chart))
        ? [{ chart, version, source, locate: () => location, values: [] }]
        : [],
    );
    if (installs.length === 0) continue;
    // Its own job reports a failure.
    const rendered = await unit.payload
      .side()
      .then((side) => inventoryOf(side, unit, options))
      .catch(expectedOnly);
    inventories.push(rendered instanceof CheckError ? { resources: [], installs } : rendered);
  }
  return inventories;
}

async function inventoryOf(side: Side, unit: Unit, options: AuditOptions): Promise<Inventory> {
  const rendered = await renderSide(side, renderSettings(unit, options));
  const { chart, values } = rendered.renderer ?? {};
  const resources = objectsOf(rendered);
  if (!chart || !values) return { resources };
  return { resources, charts: [chart], installs: installsOfChart(chart, values.layers) };
}

async function scan(unit: Unit, knowledge: Knowledge, options: AuditOptions): Promise<Results> {
  const {
    declaration,
    payload: { doubts = NO_DOUBTS, pins },
  } = unit;
  const target = describeUnit(unit);
  const side = await unit.payload.side();
  const inventory = await inventoryOf(side, unit, options).catch(expectedOnly);
  if (inventory instanceof CheckError) {
    // No run can do better on a release that needs values from outside the repo, so that holds up no other.
    const gap = { what: target.name, why: messageOf(explained(inventory, doubts)), target: target.name };
    return withTarget(target, { notChecked: [{ ...gap, blocking: doubts.unknown.length === 0 }] });
  }
  const values = (inventory.installs ?? []).flatMap((install) => install.values.map((written) => written.values));
  const { findings, notChecked } = redactResults(scanInventory(inventory, knowledge, target.name), {
    values,
    resources: inventory.resources,
  });
  const waivers = [
    ...waiversOn(inventory.resources, target.name),
    ...(declaration ? waiversOnPin(declaration, target.name) : []),
  ];
  const found = { findings: findings.map((finding) => inRepo(finding, unit)), notChecked, waivers };
  const isWorthARow = pins.length > 0 || !inventory.resources.every(isInstruction) || findings.length > 0;
  return withoutSecrets(doubts, joinResults([isWorthARow ? withTarget(target, found) : found, floatingNote(target)]));
}
