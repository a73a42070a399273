import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { temporaryChart, temporaryFolder } from './files';
import { HELM, reportOf } from './programs';

/** A ConfigMap template with these lines of data. */
export function configMap(lines, name = 'shop') {
  const data = lines.map((line) => `  ${line}\n`).join('');
  return `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\ndata:\n  fixed: text\n${data}`;
}

export function chart(defaults, lines, files = {}) {
  return temporaryChart({ 'values.yaml': defaults, 'templates/main.yaml': configMap(lines), ...files });
}

/** The files of a subchart that prints these lines. */
export function subchart(name, defaults, lines) {
  return {
    [`charts/${name}/Chart.yaml`]: { apiVersion: 'v2', name, version: '1.0.0' },
    [`charts/${name}/values.yaml`]: defaults,
    [`charts/${name}/templates/main.yaml`]: configMap(lines, '{{ .Chart.Name }}'),
  };
}

export function dependingOn(...dependencies) {
  const declared = dependencies.map((dependency) => ({ version: '1.0.0', ...dependency }));
  return { 'Chart.yaml': { apiVersion: 'v2', name: 'shop', version: '1.0.0', dependencies: declared } };
}

export function valuesFile(values) {
  return join(temporaryFolder({ 'values.yaml': values }), 'values.yaml');
}

/** The report's findings about values, with `raised` as `rule path` for those that are more than a note. */
export function aboutValues(report) {
  const findings = report.findings.filter(({ surface }) => surface === 'values');
  const raised = findings.filter(({ effect }) => effect !== 'note').map(({ rule, path }) => `${rule} ${path}`);
  const of = (rule) => findings.filter((finding) => finding.rule === rule);
  return { ...report, findings, raised, of };
}

/** Runs `diff` with a real Helm, and counts its runs. `before` is shell code that goes before each. */
export async function diff(old, next, values, { flags = [], engine = 'helm4', before = '' } = {}) {
  const folder = temporaryFolder({
    log: '',
    helm: `#!/bin/sh\necho "$1" >> "\${0%/*}/log"\n${before}\nexec "${HELM[engine]}" "$@"\n`,
  });
  chmodSync(join(folder, 'helm'), 0o755);
  const args = ['diff', old, next, ...(values ? ['-f', valuesFile(values)] : []), ...flags];
  const report = await reportOf(args, { env: { HELM_BIN: join(folder, 'helm') } });
  const renders = readFileSync(join(folder, 'log'), 'utf8').match(/^template$/gm).length;
  return { ...aboutValues(report), renders };
}
