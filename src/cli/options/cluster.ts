import { type Command, Option } from 'commander';
import { collect } from './collect';

/** Helm takes these off a plugin's command line and sets the variables. Run alone, the program does the same. */
const CLUSTER_FLAGS = [
  ['--kubeconfig <file>', 'KUBECONFIG'],
  ['--kube-context <name>', 'HELM_KUBECONTEXT'],
  ['--kube-apiserver <url>', 'HELM_KUBEAPISERVER'],
  ['--kube-token <token>', 'HELM_KUBETOKEN'],
  ['--kube-ca-file <file>', 'HELM_KUBECAFILE'],
  ['--kube-tls-server-name <name>', 'HELM_KUBETLS_SERVER_NAME'],
  ['--kube-insecure-skip-tls-verify', 'HELM_KUBEINSECURE_SKIP_TLS_VERIFY'],
  ['--kube-as-user <name>', 'HELM_KUBEASUSER'],
  ['--kube-as-group <name>', 'HELM_KUBEASGROUPS'],
] as const;

export function withClusterOptions(command: Command): Command {
  command.optionsGroup('The cluster, as in Helm:');
  for (const [flag, variable] of CLUSTER_FLAGS) {
    const option = new Option(flag, `or $${variable}`);
    command.addOption(variable === 'HELM_KUBEASGROUPS' ? option.argParser(collect) : option).hook('preAction', () => {
      const value = command.getOptionValue(option.attributeName()) as string | string[] | boolean | undefined;
      if (value !== undefined) process.env[variable] = String(value);
    });
  }
  return command;
}
