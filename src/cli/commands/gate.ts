import { Command } from 'commander';

export function gateCommand(): Command {
  return new Command('gate');
}
