import { startCluster } from '../../test/support/cluster';

/** What a real server of one minor version says about itself. */
export async function snapshotOf(minor, isNewest) {
  const cluster = await startCluster({ version: isNewest ? undefined : `1.${minor}` });
  const get = async (path) => {
    const { status, body } = await cluster.request('GET', path, undefined, { accept: 'application/json' });
    if (status !== 200 || body === '') return {};
    return typeof body === 'string' ? JSON.parse(body) : body;
  };
  try {
    const { groups } = await get('/apis');
    const apiVersions = ['v1', ...groups.flatMap(({ versions }) => versions.map((entry) => entry.groupVersion))];
    const apis = [];
    const version3 = {};
    for (const apiVersion of apiVersions) {
      const path = apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`;
      for (const { name, kind, namespaced } of (await get(path)).resources) {
        if (!name.includes('/')) apis.push({ apiVersion, kind, plural: name, namespaced });
      }
      // Only OpenAPI 3 tells which fields are always there.
      if (minor >= 25) Object.assign(version3, (await get(`/openapi/v3${path}`)).components?.schemas);
    }
    return { minor, apis, definitions: (await get('/openapi/v2')).definitions, version3 };
  } finally {
    await cluster.stop();
  }
}

/** Folds each snapshot's facts into one list, where a fact has the `first` and `last` minor version that hold it. */
export function withLifetimes(snapshots, factsOf) {
  const facts = [];
  let open = new Map();
  for (const snapshot of snapshots) {
    const previous = open;
    open = new Map();
    for (const fact of factsOf(snapshot)) {
      const key = JSON.stringify(fact);
      if (!previous.has(key)) facts.push({ ...fact, first: snapshot.minor });
      open.set(key, Object.assign(previous.get(key) ?? facts.at(-1), { last: snapshot.minor }));
    }
  }
  return facts;
}
