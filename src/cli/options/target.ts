import { type Command, Option } from 'commander';
import { ENGINE_NAMES, type EngineName } from '../../model/engine';
import { collectList } from './collect';

export interface TargetOptions {
  kubeVersion?: string;
  apiVersions?: string[];
  engine?: EngineName;
  serverSide?: 'true' | 'false' | 'auto';
}

/** Which cluster the change goes to, and who applies it. */
export function withTargetOptions(command: Command): Command {
  return command
    .optionsGroup('The target:')
    .option('--kube-version <version>', "the cluster's Kubernetes version")
    .option('-a, --api-versions <group/version[/Kind]>', 'an API that the cluster also serves; repeatable', collectList)
    .addOption(new Option('--engine <name>', 'who applies the change').choices(ENGINE_NAMES))
    .addOption(
      new Option('--server-side <mode>', 'whether it uses server-side apply').choices(['true', 'false', 'auto']),
    );
}

export function serverSideOf({ serverSide = 'auto' }: Pick<TargetOptions, 'serverSide'>): boolean | undefined {
  return serverSide === 'auto' ? undefined : serverSide === 'true';
}
