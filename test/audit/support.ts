import { audit } from '../../src/audit/audit';
import { knowledgeOf } from '../../src/deprecations/catalog';
import { buildReport } from '../../src/verdict/verdict';
import { claim, yaml } from '../gitops/support';
import { temporaryChart } from '../support/files';

const today = '2026-07-28';

/** Audits in this process, which saves starting one. */
export async function audited(folder, options = {}) {
  const judgement = { today };
  const results = await audit(folder, { knowledge: knowledgeOf({ today }), judgement, ...options });
  return buildReport('audit', results, judgement);
}

export const rulesOf = ({ findings }, effect) =>
  findings.filter((finding) => finding.effect === effect).map(({ target, rule }) => `${target} ${rule}`);

export const namesOf = ({ targets }) => targets.map(({ name }) => name);

/** A chart with a Deployment and a claim. `tier` is part of the selector, and `key` is the value that it reads. */
export function shopChart(version, { tier = 'web', key = 'greeting', files = {} } = {}) {
  const web = `apiVersion: apps/v1
kind: Deployment
metadata: { name: {{ .Release.Name }} }
spec:
  selector: { matchLabels: { tier: ${tier} } }
  template:
    metadata: { labels: { tier: ${tier} } }
    spec: { containers: [{ name: app, image: "shop:${version}", args: [{{ .Values.${key} | quote }}] }] }
`;
  const data = yaml(claim('NAME')).replace('NAME', '{{ .Release.Name }}-data');
  const all = { 'values.yaml': `${key}: hello\n`, 'templates/web.yaml': web, 'templates/data.yaml': data, ...files };
  return temporaryChart(all, { version });
}
