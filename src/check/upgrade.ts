import { gatherUpgrade } from '../gather/upgrade';
import type { Results } from '../model/report';
import type { CheckRequest } from '../model/request';
import type { Cluster } from '../sources/cluster/client';
import { judgeUpgrade } from './judge';

/** The one pipeline: gather, then judge. It throws a CheckError when it cannot compare. */
export async function checkUpgrade(request: CheckRequest, cluster?: Cluster): Promise<Results> {
  return judgeUpgrade(await gatherUpgrade(request, cluster));
}
