import { Command } from 'commander';

export function argocdCommand(): Command {
  return new Command('argocd');
}
