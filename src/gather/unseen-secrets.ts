import type { NotChecked } from '../model/finding';
import { type Resource, describeResource } from '../model/resource';
import { listOf } from '../model/words';
import type { ClusterView } from '../sources/helm/fake-api-server';
import { CheckError } from '../util/errors';

/** The same answers to `lookup`, with each question added to `asked` as `Kind/name`. */
export function noting(asked: Set<string>, find: ClusterView['find']): ClusterView['find'] {
  return (api, namespace, name) => {
    asked.add(`${api.kind}/${name}`);
    return find(api, namespace, name);
  };
}

/** What a render with stand-ins for Secrets leaves open. One that still misses their content decides nothing. */
export function gapAround(standIns: readonly Resource[], failure: string | undefined): NotChecked {
  const words = /secret/i.test(failure ?? '') ? failure?.split(/[\s"',]+/) : [];
  const missed = standIns.find(({ name }) => words?.includes(name));
  if (missed) {
    throw new CheckError(
      `the new chart reads ${describeResource(missed)} with lookup, and does not render without its keys; pass it with --objects`,
    );
  }
  return {
    what: `the content of ${listOf(standIns.map(describeResource), 3)}, which the new chart reads with lookup`,
    why: 'it is taken to have the keys that the deployed pods read; pass it with --objects',
    limit: 'no-cluster',
  };
}
