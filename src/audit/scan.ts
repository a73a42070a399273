import { isGitOpsObject } from '../declarations/kinds';
import { withPins } from '../deprecations/catalog';
import { chartSignOf } from '../deprecations/charts';
import { installsOfChart } from '../deprecations/installs';
import { type Inventory, valuesOfInstalls } from '../deprecations/inventory';
import { pinsOf } from '../deprecations/pins';
import { renderSide } from '../gather/render-sides';
import { type Deployable, targetName } from '../gitops/deployable';
import { ALL_RESOLVED } from '../gitops/unresolved-inputs';
import type { DeprecationCatalog } from '../model/catalog';
import { secretsOf } from '../model/known-secrets';
import { type Results, joinResults } from '../model/report';
import type { Side } from '../model/request';
import { objectsOf } from '../model/upgrade';
import { assumedOfRemovals, scanInventory } from '../rules/registry';
import { groupBy } from '../util/collections';
import { CheckError, badInputOnly, messageOf } from '../util/errors';
import { once } from '../util/memoize';
import { waiversOn, waiversOnPin } from '../verdict/waiver-annotations';
import { ClusterManifests } from './cluster-manifests';
import { type Comparing, renderSettings } from './compare';
import type { AuditOptions, Job } from './job';
import { describeDeployable, floatingNote, gapsJob, locatedInRepo, withTarget } from './targets';
import { explained } from './unresolved';

/** The jobs of an audit with no mode: each deployable's objects against the registry. */
export function scanJobs(deployables: readonly Deployable[], options: AuditOptions): Job[] {
  const manifests = new ClusterManifests(deployables);
  const byCluster = groupBy(deployables, ({ cluster }) => cluster);
  const known = new Map<string, Promise<DeprecationCatalog>>();
  const catalogIn = (cluster: string): Promise<DeprecationCatalog> =>
    once(known, cluster, async () => {
      const plain = { resources: manifests.inCluster(cluster) };
      const inventories = [plain, ...(await componentsIn(byCluster.get(cluster) ?? [], { ...options, manifests }))];
      return withPins(
        options.knowledge,
        inventories.flatMap((inventory) => pinsOf(inventory, options.knowledge)),
      );
    });

  return deployables.flatMap((deployable) => {
    const job = {
      name: targetName(deployable),
      target: () => describeDeployable(deployable),
      run: async () => scan(deployable, await catalogIn(deployable.cluster), { ...options, manifests }),
    };
    return deployable.content.failure ? [gapsJob(deployable)] : [job, gapsJob(deployable, { withUnknown: true })];
  });
}

/** What the charts of projects that the registry knows install. Every shard renders these few, to learn their versions. */
async function componentsIn(deployables: readonly Deployable[], options: Comparing): Promise<Inventory[]> {
  const projects = options.knowledge.projects();
  const inventories: Inventory[] = [];
  for (const deployable of deployables) {
    const pins = deployable.content.pins.map(({ pin }) => pin());
    const installs = pins.flatMap(({ chart, version, source, location }) =>
      chart && projects.some((project) => chartSignOf(project, chart))
        ? [{ chart, version, source, locate: () => location, values: [] }]
        : [],
    );
    if (installs.length === 0) continue;
    // Its own job reports a failure.
    const rendered = await deployable.content
      .side()
      .then((side) => inventoryOf(side, deployable, options))
      .catch(badInputOnly);
    inventories.push(rendered instanceof CheckError ? { resources: [], installs } : rendered);
  }
  return inventories;
}

async function inventoryOf(side: Side, deployable: Deployable, options: Comparing): Promise<Inventory> {
  const addOns = side.kind === 'chart' ? await options.manifests.addOnsAround(deployable) : [];
  const rendered = await renderSide(side, { ...renderSettings(deployable, options), addOns });
  const { chart, values } = rendered.renderer ?? {};
  const resources = objectsOf(rendered);
  if (!chart || !values) return { resources };
  return { resources, charts: [chart], installs: installsOfChart(chart, values.layers) };
}

async function scan(deployable: Deployable, knowledge: DeprecationCatalog, options: Comparing): Promise<Results> {
  const {
    declaration,
    content: { unresolved = ALL_RESOLVED, pins },
  } = deployable;
  const target = describeDeployable(deployable);
  const side = await deployable.content.side();
  const inventory = await inventoryOf(side, deployable, options).catch(badInputOnly);
  if (inventory instanceof CheckError) {
    // No run can do better on a release that needs values from outside the repo, so that holds up no other.
    const gap = { what: target.name, why: messageOf(explained(inventory, unresolved)), target: target.name };
    return withTarget(target, { notChecked: [{ ...gap, limit: unresolved.unknown[0]?.limit }] });
  }
  const { findings, notChecked, secrets } = locatedInRepo(scanInventory(inventory, knowledge, target.name), deployable);
  const waivers = [
    ...waiversOn(inventory.resources, target.name, valuesOfInstalls(inventory)),
    ...(declaration ? waiversOnPin(declaration, target.name) : []),
  ];
  const found = { findings, notChecked, waivers, secrets };
  const isWorthARow = pins.length > 0 || !inventory.resources.every(isGitOpsObject) || findings.length > 0;
  const row = { name: target.name, assumed: assumedOfRemovals(knowledge) };
  const substituted = { secrets: [secretsOf({ fromSecrets: unresolved.secrets }, target.name)] };
  return joinResults([
    isWorthARow ? withTarget(target, { ...found, targets: [row] }) : found,
    floatingNote(target),
    substituted,
  ]);
}
