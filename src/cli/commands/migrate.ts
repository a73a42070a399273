import { dirname } from 'node:path';
import { Command } from 'commander';
import { assertTargetsKnown } from '../../deprecations/catalog';
import type { UserFile } from '../../deprecations/files';
import { catalogFor } from '../../deprecations/pins';
import { chartFoldersOf, filesAt } from '../../gather/inventory';
import { inventoryToMigrate, planMigration } from '../../migrate/plan';
import { type ChangedFile, diffsOf, summaryOf } from '../../migrate/summary';
import type { Chart } from '../../model/chart';
import { STDIN, isFolder, isInside, readBytes, repositoryOf } from '../../sources/files';
import { loadChart } from '../../sources/helm/chart-files';
import { type Replacement, clearBackups, identityOf, replaceFiles } from '../../sources/replace-files';
import { uniqueBy } from '../../util/collections';
import { CheckError, expectedOnly } from '../../util/errors';
import { EXIT_CODES } from '../../verdict/verdict';
import { encoderOf } from '../../yaml/splice';
import { decodeText } from '../../yaml/text';
import { type ContextOptions, contextOf, withContextOptions } from '../context';

interface MigrateOptions extends ContextOptions {
  dryRun?: boolean;
  valuesOf?: string;
}

export function migrateCommand(): Command {
  const command = new Command('migrate')
    .description('rewrite files where a deprecated name has a mechanical replacement')
    .argument('[paths...]', 'files or folders', ['.'])
    .option('--dry-run', 'show the changes as a diff, and write nothing')
    .option('--kube-version <version>', 'the Kubernetes version that must read the result')
    .option('--values-of <chart>', 'take files that are no manifests as values of this chart')
    .addHelpText('after', '\nExample:\n  hermes-check migrate clusters/ --dry-run --target flux=2.7');
  return withContextOptions(command).action(migrate);
}

function migrate(paths: string[], options: MigrateOptions): void {
  if (paths.includes(STDIN)) throw new CheckError('migrate rewrites files in place, so it cannot read stdin');
  const context = contextOf(options, paths.find(isFolder));
  if (!options.dryRun) clearBackups(filesAt(paths).map(({ path }) => path));
  const files = readOnce(paths);
  const inventory = inventoryToMigrate(files, options.valuesOf);
  const { charts, faults } = chartsAmong(files);
  const { catalog, notChecked } = catalogFor({ ...inventory, charts }, context.knowledge);
  assertTargetsKnown(catalog, options.target);

  const migration = planMigration(files, catalog, options.valuesOf);
  const changed = files.flatMap((file) => {
    const text = migration.texts.get(file.file);
    return text === undefined ? [] : [{ ...file, migrated: text }];
  });
  const replacements = changed.map(replacementOf);
  if (options.dryRun) process.stdout.write(diffsOf(changed, inventory));
  else replaceFiles(replacements);

  const gaps = [...faults, ...notChecked.map(({ what, why }) => `Could not use ${what}: ${why}`)].map((text) => ({
    text,
  }));
  process.stdout.write(summaryOf({ ...migration, leftAlone: [...migration.leftAlone, ...gaps] }, options.dryRun));
  if (migration.refused.length > 0) process.exitCode = EXIT_CODES.fail;
  else if (migration.isIncomplete) process.exitCode = EXIT_CODES.incomplete;
}

interface ReadFile extends UserFile {
  readonly bytes: Buffer;
}

/** A file that links lead to is read once. A link that was named may not lead out of its own folder or repository. */
function readOnce(paths: readonly string[]): ReadFile[] {
  const found = uniqueBy(filesAt(paths), ({ path }) => identityOf(path));
  return found.map(({ path, named }) => {
    if (named && !isInside(repositoryOf(path) ?? dirname(path), path)) {
      throw new CheckError('it is a link that leads out of its folder; name the file that it leads to', { file: path });
    }
    const bytes = readBytes(path);
    return { file: path, text: decodeText(bytes), bytes, named };
  });
}

/** A chart gives its component's version and may carry entries. One that cannot be loaded need not stop the rest. */
function chartsAmong(files: readonly ReadFile[]): { charts: Chart[]; faults: string[] } {
  const found: ReturnType<typeof chartsAmong> = { charts: [], faults: [] };
  for (const folder of chartFoldersOf(files.map(({ file }) => file))) {
    try {
      found.charts.push(loadChart(folder));
    } catch (error) {
      found.faults.push(expectedOnly(error).message);
    }
  }
  return found;
}

function replacementOf({ file, bytes, migrated }: ReadFile & ChangedFile): Replacement {
  const encode = encoderOf(bytes);
  if (!encode)
    throw new CheckError('it is not valid UTF-8, so a rewrite would damage it; nothing was written', { file });
  return { path: file, before: bytes, after: encode(migrated) };
}
