import { Command, Option } from 'commander';
import { validatedBuiltIns } from '../../deprecations/built-in';
import { parseRegistry } from '../../deprecations/load';
import { projectNamed, targetNamesOf, withRegistries } from '../../deprecations/project';
import { describeReplacement } from '../../deprecations/wording';
import type { Project } from '../../model/catalog';
import type { Entry } from '../../model/registry';
import { counted } from '../../model/words';
import { printable } from '../../report/paint';
import { displayName, readText } from '../../sources/files';
import { CheckError } from '../../util/errors';
import { didYouMean } from '../../util/suggest';
import { type ContextOptions, contextOf, withContextOptions } from '../context';
import { formatTable } from '../table';
import { importCommand } from './registry-import';

export function registryCommand(): Command {
  return new Command('registry')
    .description('list, validate or import deprecation data')
    .addCommand(listCommand())
    .addCommand(validateCommand())
    .addCommand(importCommand());
}

function listCommand(): Command {
  const command = new Command('list')
    .description('list the deprecations that are known')
    .argument('[projects...]', 'only those of these projects')
    .addHelpText('after', '\nExample:\n  hermes-check registry list flux')
    .addOption(new Option('-o, --output <format>', 'the format').choices(['text', 'json']).default('text'));
  return withContextOptions(command).action((names: string[], options: ContextOptions & { output: string }) => {
    const all = contextOf(options).knowledge.projects();
    const projects = names.length > 0 ? names.map((name) => chosen(all, name)) : all;
    console.log(
      options.output === 'json' ? JSON.stringify({ projects }, null, 2) : projects.map(listingOf).join('\n\n'),
    );
  });
}

function chosen(projects: readonly Project[], name: string): Project {
  const project = projectNamed(projects, name);
  if (project) return project;
  const known = projects.map((candidate) => candidate.name);
  throw new CheckError(`no registry file knows ${name}${didYouMean(name, known) || `; they know ${known.join(', ')}`}`);
}

function listingOf(project: Project): string {
  const heading = printable(`${project.title} (--target ${targetNamesOf(project).join(', ')})`);
  const columns = ['SURFACE', 'NAME', 'DEPRECATED', 'REMOVED', 'REPLACEMENT', 'ON'];
  return `${heading}\n${formatTable([columns, ...project.entries.map(rowOf)])}`;
}

function rowOf(entry: Entry): string[] {
  const { version, date, apiVersion } = entry.earliestRemoval ?? {};
  const earliest = [apiVersion, version, date].filter(Boolean).join(', ');
  return [
    entry.surface,
    entry.equals === undefined ? entry.name : `${entry.name}: ${entry.equals}`,
    entry.deprecatedIn ?? '-',
    entry.removedIn ?? (earliest ? `from ${earliest}` : '-'),
    describeReplacement(entry) ?? '-',
    [(entry.kinds ?? entry.resources ?? []).join(', '), entry.channel && `(${entry.channel})`]
      .filter(Boolean)
      .join(' '),
  ];
}

function validateCommand(): Command {
  const command = new Command('validate')
    .description('check registry files against the format')
    .argument('[files...]', 'the files; by default those of --registry and the config, and the built-in ones')
    .addHelpText('after', '\nExample:\n  hermes-check registry validate shop.yaml');
  return withContextOptions(command).action((paths: string[], options: ContextOptions) => {
    const given = paths.map((path) => parseRegistry(readText(path), displayName(path)));
    const files = paths.length > 0 ? given : [...validatedBuiltIns(), ...contextOf(options).knowledge.userFiles];
    for (const [index, file] of files.entries()) {
      const count = withRegistries([], [file]).flatMap(({ entries }) => entries).length;
      console.log(
        printable(`${displayName(paths[index] ?? file.project)}: valid, ${counted(count, 'entry', 'entries')}`),
      );
    }
  });
}
