// A user who follows our advice: a real install, the check, its commands pasted into a shell, and the real upgrade.
import { expect } from 'vitest';
import { temporaryChart } from '../../support/files';
import { HELM, eventually, execute, reportOf, startServer, succeed } from '../../support/programs';

/** Helm 4 applies server-side, where more can go wrong. FIX_ENGINES=helm3,helm4 tries both. */
export const ENGINES = (process.env.FIX_ENGINES ?? 'helm4').split(',');

let count = 0;

/** A chart from a list of objects for its templates, or from its files. */
const chartOf = (content) =>
  temporaryChart(
    Array.isArray(content) ? Object.fromEntries(content.map((one, at) => [`templates/${at}.yaml`, one])) : content,
  );

/** The release `shop`, in a namespace of its own. */
export async function newRelease(cluster, engine) {
  const namespace = `${engine}-${++count}`;
  const env = { ...cluster.env, HELM_BIN: HELM[engine] };
  const helm = (...args) => execute(HELM[engine], [...args, '-n', namespace], { env });
  const kubectl = (args, input = '') => cluster.kubectl(['-n', namespace, ...args], input);
  const api = (plural) => (/^(deployment|replicaset|statefulset|daemonset)s/.test(plural) ? 'apis/apps' : 'api');
  const get = async (path) => (await cluster.request('GET', `/${api(path)}/v1/namespaces/${namespace}/${path}`)).body;
  await cluster.request('POST', '/api/v1/namespaces', { metadata: { name: namespace } });

  let next, flags;
  return {
    namespace,
    helm,
    kubectl,
    get,
    until: (what, probe) => eventually(`${what} in ${namespace}`, probe, 90),
    async install(content) {
      expect(await helm('install', 'shop', chartOf(content))).toMatchObject({ code: 0 });
    },
    /** Checks an upgrade to `content`, and gives the way to run the commands that `rule` prints for it. */
    async check(content, rule) {
      next = chartOf(content);
      const { findings } = await reportOf(['upgrade', 'shop', next, '-n', namespace], { env });
      expect(findings.map((finding) => finding.rule)).toContain(rule);
      const [advice, ...commands] = findings.find((finding) => finding.rule === rule).fix.split('\n');
      flags = advice.match(/--force-conflicts/) ?? [];
      expect(commands).not.toEqual([]);
      return () => succeed('bash', ['-eo', 'pipefail', '-c', commands.join('\n')], { env, cwd: next });
    },
    /** To the chart that was last checked, with the flag that the advice names, unless another is given. */
    async upgrade(content = undefined) {
      const { code, stderr } = await helm('upgrade', 'shop', ...(content ? [chartOf(content)] : [next, ...flags]));
      expect(code, stderr).toBe(0);
    },
    /** Kills Helm while it waits for a hook that never ends. */
    async interrupt() {
      const annotations = { 'helm.sh/hook': 'pre-upgrade' };
      const spec = { containers: [{ name: 'main', image: 'shop:1' }] };
      const chart = chartOf([{ apiVersion: 'v1', kind: 'Pod', metadata: { name: 'hook', annotations }, spec }]);
      const running = startServer(HELM[engine], ['upgrade', 'shop', chart, '-n', namespace], {
        env: { ...process.env, ...env },
      });
      await eventually('the hook', async () => (await get('pods/hook')).kind === 'Pod');
      await running.stop();
    },
  };
}
