import { realpathSync } from 'node:fs';
import { dirname } from 'node:path';
import { Command } from 'commander';
import { createTwoFilesPatch } from 'diff';
import { type Migration, type Remark, inventoryToMigrate, planMigration } from '../../migrate/plan';
import { type Replacement, replaceFiles } from '../../migrate/write';
import { unique, uniqueBy } from '../../model/collections';
import { CheckError } from '../../model/errors';
import { formatLocation } from '../../model/location';
import { counted } from '../../model/words';
import type { UserFile } from '../../registry/files';
import { assertTargetsKnown } from '../../registry/knowledge';
import { knowledgeFor } from '../../registry/pins';
import { printable } from '../../report/paint';
import { STDIN, isFolder, isInside, onFile, readBytes, repositoryOf } from '../../sources/files';
import { loadChart } from '../../sources/helm/chart-files';
import { chartFoldersOf, filesAt } from '../../sources/inventory';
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
    .option('--values-of <chart>', 'take files that are no manifests as values of this chart');
  return withContextOptions(command).action(migrate);
}

function migrate(paths: string[], options: MigrateOptions): void {
  if (paths.includes(STDIN)) throw new CheckError('migrate rewrites files in place, so it cannot read stdin');
  const context = contextOf(options, paths.find(isFolder));
  const files = readOnce(paths);
  const charts = chartFoldersOf(files.map(({ file }) => file)).map((folder) => loadChart(folder));
  const { knowledge, notChecked } = knowledgeFor(
    { ...inventoryToMigrate(files, options.valuesOf), charts },
    context.knowledge,
  );
  assertTargetsKnown(knowledge);

  const migration = planMigration(files, knowledge, options.valuesOf);
  const changed = files.flatMap((file) => {
    const text = migration.texts.get(file.file);
    return text === undefined ? [] : [{ ...file, migrated: text }];
  });
  const replacements = changed.map(replacementOf);
  if (options.dryRun) process.stdout.write(changed.map(diffOf).join(''));
  else replaceFiles(replacements);

  const gaps = notChecked.map(({ what, why }) => ({ text: `Could not use ${what}: ${why}` }));
  process.stdout.write(summaryOf({ ...migration, leftAlone: [...migration.leftAlone, ...gaps] }, options.dryRun));
  if (migration.refused.length > 0) process.exitCode = EXIT_CODES.fail;
  else if (migration.isIncomplete) process.exitCode = EXIT_CODES.incomplete;
}

interface ReadFile extends UserFile {
  readonly bytes: Buffer;
}

interface ChangedFile extends ReadFile {
  readonly migrated: string;
}

/** A file that links lead to is read once. A link that was named may not lead out of its own folder or repository. */
function readOnce(paths: readonly string[]): ReadFile[] {
  const found = uniqueBy(filesAt(paths), ({ path }) => onFile(path, () => realpathSync(path)));
  return found.map(({ path, named }) => {
    if (named && !isInside(repositoryOf(path) ?? dirname(path), path)) {
      throw new CheckError('it is a link that leads out of its folder; name the file that it leads to', { file: path });
    }
    const bytes = readBytes(path);
    return { file: path, text: decodeText(bytes), bytes, named };
  });
}

function replacementOf({ file, bytes, migrated }: ChangedFile): Replacement {
  const encode = encoderOf(bytes);
  if (!encode)
    throw new CheckError('it is not valid UTF-8, so a rewrite would damage it; nothing was written', { file });
  return { path: file, before: bytes, after: encode(migrated) };
}

/** With no context: the lines around a rewrite may hold a Secret's data. */
function diffOf({ file, text, migrated }: ChangedFile): string {
  const patch = createTwoFilesPatch(file, file, text, migrated, undefined, undefined, { context: 0 });
  return `${patch.slice(patch.indexOf('--- ')).split(/\r?\n/).map(printable).join('\n')}\n`;
}

function summaryOf({ texts, rewritten, leftAlone, refused, notes }: Migration, dryRun = false): string {
  const section = (heading: string, remarks: readonly Remark[]): string[] => {
    const lines = remarks.map(({ location, text }) => `  ${location ? `${formatLocation(location)}  ` : ''}${text}`);
    return lines.length > 0 ? [heading, ...unique(lines), ''] : [];
  };
  const outcome = `${dryRun ? 'Would make' : 'Made'} ${counted(rewritten.length, 'rewrite')} in ${counted(texts.size, 'file')}`;
  const rest = [
    ...(leftAlone.length > 0 ? [`${leftAlone.length} left alone`] : []),
    ...(refused.length > 0 ? [`${refused.length} refused`] : []),
  ];
  const lines = [
    ...(dryRun ? [] : section('Rewritten', rewritten)),
    ...section('Left alone', leftAlone),
    ...section('Refused', refused),
    ...notes.flatMap((note) => [`Note: ${note}`, '']),
    `${[rewritten.length > 0 ? outcome : 'Nothing was rewritten', ...rest].join('; ')}.`,
  ];
  return `${lines.map(printable).join('\n')}\n`;
}
