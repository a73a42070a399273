import { REDACTED, hideUrlCredentials } from '../model/secrets';
import { shellCommand } from '../model/words';
import { printable } from '../report/paint';
import { onDebug } from '../sources/debug';

/** `--debug`: each program and request on stderr, without values and credentials. */
export function logCalls(): void {
  onDebug((command) => process.stderr.write(`debug: ${printable(shellCommand(...command.map(withoutSecrets)))}\n`));
}

function withoutSecrets(argument: string): string {
  const shown = /^--(?:set(?:-\w+)?=[\w.\\/[\]-]*=|(?:set(?:-\w+)?|password|post-renderer-args)=)/.exec(argument)?.[0];
  return shown ? shown + REDACTED : hideUrlCredentials(argument);
}
