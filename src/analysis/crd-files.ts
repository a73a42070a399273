import type { Resource } from '../model/resource';
import { counted, shellCommand } from '../model/words';
import { unique } from '../util/collections';

/**
 * How to apply some CRDs from a chart's `crds/` by hand. It names each file: the folder may hold others that
 * .helmignore hides from Helm, and `helm show crds` also prints those of subcharts that are turned off.
 */
export function applyCrdsAdvice(crds: readonly Resource[]): string {
  const files = unique(crds.map(({ origin }) => `--filename=${origin?.file ?? 'crds/'}`));
  const command = shellCommand('kubectl', 'apply', '--server-side', '--force-conflicts', ...files);
  const what = crds.length === 1 ? 'the CRD' : counted(crds.length, 'CRD');
  return `Apply ${what} before the upgrade, from the folder of the new chart (helm pull --untar fetches it):\n${command}`;
}
