import { CheckError } from '../../util/errors';
import { lazy } from '../../util/memoize';
import { outputOf } from '../process';

/** The Helm that started this plugin, or the one on PATH. */
export function helmProgram(): string {
  return process.env.HELM_BIN || 'helm';
}

/** The image holds Flux's Helms beside Argo CD's. Call it before Helm first runs. `HELM_BIN` wins. */
export function useHelmOfFlux(helm: 'helm3' | 'helm4'): void {
  const program = process.env[`HERMES_CHECK_FLUX_${helm.toUpperCase()}`];
  if (program) process.env.HELM_BIN ||= program;
}

export const helmInUse = lazy(async (): Promise<'helm3' | 'helm4'> => {
  const version = await outputOf('could not run Helm', helmProgram(), ['version', '--short']);
  const major = Number(/^v(\d+)\./.exec(version)?.[1]);
  if (!(major >= 3))
    throw new CheckError(`${helmProgram()} is not Helm 3 or 4: it reports "${version.trim().slice(0, 60)}"`);
  return major === 3 ? 'helm3' : 'helm4';
});

/** Where Helm keeps the user's list of repositories, and their indexes. */
export const helmPaths = lazy(async (): Promise<{ repositoryConfig: string; repositoryCache: string }> => {
  const listing = await outputOf('could not run Helm', helmProgram(), ['env']);
  const setting = (name: string): string => new RegExp(`^${name}="(.*)"$`, 'm').exec(listing)?.[1] ?? '';
  return { repositoryConfig: setting('HELM_REPOSITORY_CONFIG'), repositoryCache: setting('HELM_REPOSITORY_CACHE') };
});
