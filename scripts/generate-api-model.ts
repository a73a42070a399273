// Writes src/kubernetes/**/*.generated.* from real API servers: node scripts/run.mjs scripts/generate-api-model.ts
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SERVER_MINORS, NEWEST_SERVER_MINOR } from '../src/kubernetes/version';
import { ROOT } from '../test/support/programs';
import { discoveryOf } from './api-model/discovery';
import { schemasOf } from './api-model/schemas';
import { snapshotOf } from './api-model/snapshot';

async function generate() {
  const snapshots = [];
  for (const minor of SERVER_MINORS) {
    console.error(`Reading Kubernetes 1.${minor}`);
    snapshots.push(await snapshotOf(minor, minor === NEWEST_SERVER_MINOR));
  }
  writeFileSync(join(ROOT, 'src/kubernetes/discovery.generated.json'), discoveryOf(snapshots));
  writeFileSync(join(ROOT, 'src/kubernetes/schema/definitions.generated.txt'), schemasOf(snapshots));
}

generate();
