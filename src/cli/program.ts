import { Command } from 'commander';
import { version } from '../../package.json';
import { argocdCommand } from './commands/argocd';
import { auditCommand } from './commands/audit';
import { completionCommand } from './commands/completion';
import { diffCommand } from './commands/diff';
import { explainCommand } from './commands/explain';
import { gateCommand } from './commands/gate';
import { mergeCommand } from './commands/merge';
import { migrateCommand } from './commands/migrate';
import { policyCommand } from './commands/policy';
import { registryCommand } from './commands/registry';
import { rollbackCommand } from './commands/rollback';
import { scanCommand } from './commands/scan';
import { upgradeCommand } from './commands/upgrade';

export function createProgram(): Command {
  const program = new Command(process.env.HELM_PLUGIN_NAME ? 'helm hermes-check' : 'hermes-check')
    .description('Tells you what an upgrade will break, before it does.')
    .usage('[upgrade] RELEASE CHART [flags] | COMMAND [flags]')
    .addHelpText(
      'after',
      '\nExit codes: 0 pass, 1 findings, 2 could not check.\n\nExample:\n  helm hermes-check shop repo/shop -n team --version 2.0.0 -f values.yaml',
    );
  const commands = [
    upgradeCommand(),
    rollbackCommand(),
    diffCommand(),
    scanCommand(),
    auditCommand(),
    argocdCommand(),
    gateCommand(),
    policyCommand(),
    migrateCommand(),
    registryCommand(),
    explainCommand(),
    mergeCommand(),
    completionCommand(),
    new Command('version').description("print this program's version").action(() => console.log(version)),
  ];
  for (const command of commands) program.addCommand(command);
  configure(program);
  return program;
}

/** Usage errors are thrown, for `main` to report like any other. */
function configure(command: Command): void {
  command.exitOverride().configureOutput({ outputError: () => undefined });
  if (command.commands.length === 0)
    command.optionsGroup('Options:').option('--debug', 'show each call to Helm, git or the cluster, redacted');
  command.commands.forEach(configure);
}
