import { join } from 'node:path';
import { commitAll } from '../install/clone';
import { startHelmRepository } from '../support/chart-servers';
import { temporaryFolder, writeFiles } from '../support/files';
import { ROOT, succeed } from '../support/programs';

function application(name, repoURL, targetRevision) {
  return {
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'Application',
    metadata: { name, namespace: 'argocd' },
    spec: {
      project: 'default',
      source: { repoURL, chart: 'shop', targetRevision },
      destination: { server: 'https://kubernetes.default.svc', namespace: name },
    },
  };
}

/**
 * A repo of two Applications. After `base`, the commit `breaking` bumps one to a chart with another selector, and
 * `behind` adds a README on a branch. `merged` merges that into `breaking`.
 */
export async function startGitopsRepo() {
  const charts = await startHelmRepository(
    ['shop-1.4.0', 'shop-2.0.0'].map((chart) => join(ROOT, 'fixtures/demo', chart)),
  );
  const origin = temporaryFolder();
  const pin = (folder, name, version) =>
    writeFiles(folder, { [`apps/${name}.yaml`]: application(name, charts.url, version) });
  await succeed('git', ['init', '--quiet', '--initial-branch=main'], { cwd: origin });
  pin(origin, 'shop', '1.4.0');
  pin(origin, 'outlet', '1.4.0');
  const base = await commitAll(origin);
  pin(origin, 'shop', '2.0.0');
  const breaking = await commitAll(origin);
  const git = async (...args) => (await succeed('git', args, { cwd: origin })).trim();
  await git('checkout', '--quiet', '-b', 'readme', base);
  writeFiles(origin, { 'README.md': 'Our fleet\n' });
  const behind = await commitAll(origin);
  await git('checkout', '--quiet', '-b', 'merged', breaking);
  await git('merge', '--quiet', '--no-edit', behind);
  const merged = await git('rev-parse', 'HEAD');
  await git('checkout', '--quiet', 'main');
  const url = `file://${origin}`;

  /** One commit and no history, as CI systems check out. */
  async function checkout(commit) {
    const cwd = temporaryFolder();
    const steps = [
      'init --quiet',
      `remote add origin ${url}`,
      `fetch --depth=1 origin ${commit}`,
      'checkout FETCH_HEAD',
    ];
    for (const step of steps) await succeed('git', step.split(' '), { cwd });
    return cwd;
  }
  return { url, base, breaking, behind, merged, checkout, pin, stop: charts.stop };
}
