import { Command } from 'commander';
import { checkReadiness } from '../../check/readiness';
import { KUBERNETES, assertTargetsKnown, withPins } from '../../deprecations/catalog';
import { withCarried } from '../../deprecations/charts';
import { valuesOfInstalls } from '../../deprecations/inventory';
import { unreadInReleases } from '../../deprecations/uses/values';
import { type Reading, readInventory } from '../../gather/inventory';
import { readClusterInventory } from '../../gather/inventory-cluster';
import type { DeprecationCatalog } from '../../model/catalog';
import { type Results, joinResults } from '../../model/report';
import { scanInventory } from '../../rules/registry';
import { connectToCluster, namespaceGivenToHelm } from '../../sources/cluster/client';
import { STDIN, displayName, isFolder } from '../../sources/files';
import { fetchChart } from '../../sources/helm/fetch';
import { CheckError } from '../../util/errors';
import { waiversOn } from '../../verdict/waiver-annotations';
import type { Context } from '../context';
import { type ChartOptions, pullFlagsOf, renderFlagsOf, withChartOptions } from '../options/chart';
import { withClusterOptions } from '../options/cluster';
import { type ValuesOptions, valuesOf, withValuesOptions } from '../options/values';
import { type ReportOptions, runReport, settingsOf, withReportOptions } from '../reporting';

interface ScanOptions extends ReportOptions, ValuesOptions, ChartOptions {
  cluster?: boolean;
  allNamespaces?: boolean;
  namespace?: string;
  valuesOf?: string;
}

export function scanCommand(): Command {
  const command = new Command('scan')
    .description('find what files, charts or a cluster rely on that is deprecated or removed')
    .argument('[paths...]', 'files, folders or charts; - is stdin')
    .option('--cluster', 'scan the cluster: its stored Helm releases and its live objects')
    .option('-n, --namespace <name>', 'with --cluster, only this namespace; for a chart, the one to render in')
    .option('-A, --all-namespaces', 'with --cluster, all of it: the default, and it wins over -n')
    .option('--kube-version <version>', 'the Kubernetes version to judge by, as --target kubernetes=VERSION')
    .option('--values-of <chart>', 'take files that are no manifests as values of this chart')
    .addHelpText(
      'after',
      '\nExamples:\n  hermes-check scan clusters/ --target flux=2.8\n  hermes-check scan --cluster --kube-version 1.35',
    );
  return withReportOptions(withClusterOptions(withChartOptions(withValuesOptions(command)))).action(
    async (paths: string[], options: ScanOptions) => {
      if (paths.length === 0 && !options.cluster)
        throw new CheckError('name files, folders or charts to scan, or give --cluster');
      if (options.allNamespaces && !options.cluster) throw new CheckError('--all-namespaces needs --cluster');
      const scan = async ({ knowledge: catalog, kubeVersion }: Context): Promise<Results> =>
        joinResults([
          paths.length > 0 ? await scanPaths(paths, options, catalog, kubeVersion) : {},
          options.cluster ? await scanCluster(options, catalog, kubeVersion) : {},
        ]);
      await runReport('scan', options, scan, settingsOf(options, paths.find(isFolder)));
    },
  );
}

async function scanPaths(
  paths: string[],
  options: ScanOptions,
  catalog: DeprecationCatalog,
  kubeVersion?: string,
): Promise<Results> {
  const { version, repo, namespace = 'default' } = options;
  const local = await Promise.all(
    paths.map(async (chart) =>
      chart === STDIN ? chart : fetchChart({ chart, version, repo, pullFlags: pullFlagsOf(options) }),
    ),
  );
  const settings = {
    values: valuesOf(options),
    valuesOf: options.valuesOf,
    helmFlags: renderFlagsOf(options),
    namespace,
    kubeVersion,
  };
  const reading = await readInventory(local, settings);
  const { resources, documents = [], scripts = [], charts = [] } = reading.inventory;
  // A hook passes whichever files changed, and fingerprints must not depend on that.
  const target = paths.length === 1 ? displayName(paths.join()) : 'files';
  const isEmpty = [resources, documents, scripts, charts, reading.notChecked].every(({ length }) => length === 0);
  // An empty pipe usually means that the program before it failed.
  const gaps = isEmpty ? [{ what: target, why: 'there is nothing in it to scan' }] : [];
  const inventory = { ...reading.inventory, flags: flagsToMigrate(options) };
  return judge({ inventory, notChecked: [...reading.notChecked, ...gaps] }, catalog, target, options);
}

/** Not `--target`: a finding may say to upgrade first. */
function flagsToMigrate({ valuesOf: chart, config, registry = [] }: ScanOptions): string[] {
  return [
    ...(chart === undefined ? [] : ['--values-of', chart]),
    ...(config === undefined ? [] : ['--config', config]),
    ...registry.flatMap((file) => ['--registry', file]),
  ];
}

/** With a version of Kubernetes to go to, it also tells whether the releases and the Nodes are ready for it. */
async function scanCluster(
  options: ScanOptions,
  catalog: DeprecationCatalog,
  wantedVersion?: string,
): Promise<Results> {
  const cluster = await connectToCluster();
  const namespace = options.allNamespaces ? undefined : (options.namespace ?? (await namespaceGivenToHelm()));
  const currentVersion = (await cluster.gitVersion()).replace(/^v|[-+].*/g, '');
  const { releases, ...reading } = await readClusterInventory(cluster, catalog, namespace);
  const target = 'cluster';
  const results = judge(reading, withPins(catalog, [{ name: KUBERNETES, version: currentVersion }]), target, options);
  const withNodes = namespace === undefined;
  const readiness =
    wantedVersion === undefined
      ? undefined
      : await checkReadiness(cluster, { target, currentVersion, wantedVersion, releases, withNodes, catalog });
  const nodes = withNodes ? readiness?.nodes : undefined;
  const scanned = { namespace, releases: releases.length, objects: reading.inventory.resources.length, nodes };
  const kubeVersion = readiness?.kubeVersion ?? currentVersion;
  return {
    ...joinResults([results, readiness ?? {}]),
    targets: results.targets.map((each) => ({ ...each, kubeVersion, scanned })),
  };
}

function judge(
  { inventory, notChecked }: Reading,
  catalog: DeprecationCatalog,
  target: string,
  options: ScanOptions,
): Results {
  assertTargetsKnown(withCarried(catalog, inventory.charts ?? []).catalog, options.target);
  const unread = unreadInReleases(inventory, catalog.projects());
  const gaps = { notChecked: [...notChecked, ...unread].map((entry) => ({ ...entry, target })) };
  const results = joinResults([gaps, scanInventory(inventory, catalog, target)]);
  return { ...results, waivers: waiversOn(inventory.resources, target, valuesOfInstalls(inventory)) };
}
