import { writeFileSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { Command } from 'commander';
import { parseRegistry } from '../../deprecations/load';
import { readContents } from '../../gather/project/contents';
import { treeAt } from '../../gather/project/layout';
import { counted } from '../../model/words';
import { importRegistry } from '../../policy/import';
import { printable } from '../../report/paint';
import { exists, onFile } from '../../sources/files';
import { CheckError } from '../../util/errors';
import type { Json } from '../../util/json';
import { formatYaml } from '../../yaml/format';
import { type ContextOptions, contextOf, withContextOptions } from '../context';

interface ImportOptions extends ContextOptions {
  project?: string;
  write?: string;
  force?: boolean;
}

export function importCommand(): Command {
  const command = new Command('import')
    .description("make a registry file from a project's deprecation tables and its CRDs' markers")
    .argument('[folder]', "the project's root", '.')
    .option('--project <name>', "the project's name in the file (default: its chart's, or its folder's)")
    .option('--write <file>', 'write the file instead of printing it')
    .option('--force', 'with --write, replace a file that exists')
    .addHelpText('after', '\nExample:\n  hermes-check registry import --write deprecations.yaml');
  return withContextOptions(command).action(runImport);
}

async function runImport(folder: string, options: ImportOptions): Promise<void> {
  const { project: configured, ...layout } = contextOf(options, folder).config.policy ?? {};
  const contents = await readContents(treeAt(folder), { layout });
  if (contents.apis.length + contents.rows.length === 0) {
    throw new CheckError('found no row of a deprecation table, no CRD and no JSON Schema', { file: folder });
  }
  const guessed = (contents.charts[0]?.name ?? basename(resolve(folder))).toLowerCase().replace(/[^\w.]+/g, '-');
  const { registry, skipped } = importRegistry(options.project ?? configured ?? guessed, contents);
  const text = formatYaml(registry as unknown as Json);
  parseRegistry(text, 'the imported registry');

  const unrendered = contents.charts.flatMap(({ name, failure }) =>
    failure ? [`the templated CRDs of ${name} were not read: ${failure}`] : [],
  );
  for (const warning of [...skipped, ...unrendered]) console.error(printable(`warning: ${warning}`));
  const file = options.write;
  if (file === undefined) return void process.stdout.write(text);
  if (!options.force && exists(file)) throw new CheckError('it exists already; --force replaces it', { file });
  onFile(file, () => writeFileSync(file, text, { flag: options.force ? 'w' : 'wx' }));
  console.log(printable(`${file}: ${counted(registry.deprecations?.length ?? 0, 'entry', 'entries')}`));
}
