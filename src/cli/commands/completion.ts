import { Argument, Command } from 'commander';
import bash from '../completion/hermes-check.bash?raw';
import fish from '../completion/hermes-check.fish?raw';
import zsh from '../completion/hermes-check.zsh?raw';
import { suggest } from '../completion/suggest';

const SCRIPTS = { bash, zsh, fish };

const EXAMPLES = `
As a Helm plugin it needs none of this: Helm's own completion covers it.

Examples:
  source <(hermes-check completion bash)
  hermes-check completion fish > ~/.config/fish/completions/hermes-check.fish`;

export function completionCommand(): Command {
  const command = new Command('completion')
    .description('print the completion script for a shell')
    .usage(Object.keys(SCRIPTS).join('|'))
    .addArgument(new Argument('<shell>').choices(Object.keys(SCRIPTS)))
    .addHelpText('after', EXAMPLES)
    .action((shell: keyof typeof SCRIPTS) => void process.stdout.write(SCRIPTS[shell]));
  // The scripts and Helm call back here, so they never go stale.
  const callback = new Command('suggest').argument('[words...]').action((words: string[]) => {
    for (const suggestion of suggest(command.parent ?? command, words)) console.log(suggestion);
  });
  return command.addCommand(callback, { hidden: true });
}
