import { NEWEST_SERVER_MINOR } from '../../src/kubernetes/version';
import { withLifetimes } from './snapshot';

const FLOW_CONTROL = 'flowcontrol.apiserver.k8s.io';

/** No server of 1.26 to 1.28 could be run. These come from the lifecycle tags in k8s.io/api. */
const UNSEEN_LIFETIMES = {
  [`${FLOW_CONTROL}/v1beta2`]: { last: 28 },
  [`${FLOW_CONTROL}/v1beta3`]: { first: 26 },
  'storage.k8s.io/v1beta1 CSIStorageCapacity': { last: 26 },
  'authentication.k8s.io/v1 SelfSubjectReview': { first: 28 },
};

export function discoveryOf(snapshots) {
  const rows = withLifetimes(snapshots, ({ apis }) => apis).map((row) => ({
    ...row,
    last: row.last === NEWEST_SERVER_MINOR ? undefined : row.last,
    ...UNSEEN_LIFETIMES[row.apiVersion],
    ...UNSEEN_LIFETIMES[`${row.apiVersion} ${row.kind}`],
  }));
  return `[\n${rows.map((row) => JSON.stringify(row)).join(',\n')}\n]\n`;
}
