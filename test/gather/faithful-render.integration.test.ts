import { randomBytes } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { crd } from '../rules/lifecycle/objects';
import { temporaryChart, temporaryFolder } from '../support/files';
import { configMapTemplate, deployment, raisedRules } from '../support/objects';
import { HELM, reportOf } from '../support/programs';

const chart = (template, files = {}) => temporaryChart({ 'templates/main.yaml': template, ...files });
const secret = (value) => `apiVersion: v1\nkind: Secret\nmetadata: {name: db}\nstringData:\n  password: ${value}\n`;
const job = (name, annotation) => `apiVersion: batch/v1
kind: Job
metadata: {name: "${name}"}
spec:
  template:
    metadata: {annotations: {roll: "${annotation}"}}
    spec: {restartPolicy: Never, containers: [{name: main, image: shop}]}
`;

describe.each(['helm3', 'helm4'])('with no cluster, on %s', (engine) => {
  const diff = (old, next, ...flags) => reportOf(['diff', old, next, ...flags], { env: { HELM_BIN: HELM[engine] } });
  /** What the new chart's template makes of an expression, read from the message of its `fail`. */
  async function evaluate(expression, old, ...flags) {
    const { findings } = await diff(old, chart(`{{ fail (printf "<%v>" (${expression})) }}`), ...flags);
    return /<(.*)>/.exec(findings[0].message)[1];
  }
  const plain = () => chart(configMapTemplate('a: b'));

  test('capabilities are those of the target version', async () => {
    const has =
      'list (.Capabilities.APIVersions.Has "policy/v1beta1") (.Capabilities.APIVersions.Has "policy/v1/PodDisruptionBudget") .Capabilities.KubeVersion.Version';
    expect(await evaluate(has, plain(), '--kube-version', '1.34.3')).toBe('[false true v1.34.3]');
    expect(await evaluate(has, plain(), '--kube-version', 'v1.22.4-eks-1')).toBe('[true true v1.22.4-eks-1]');
  });

  test("an add-on that a chart tests for is served, but not another platform's API", async () => {
    const has =
      'list (.Capabilities.APIVersions.Has "monitoring.coreos.com/v1") (.Capabilities.APIVersions.Has "route.openshift.io/v1")';
    expect(await evaluate(has, plain())).toBe('[true false]');
    expect(await evaluate(has, plain(), '--api-versions', 'route.openshift.io/v1')).toBe('[true true]');
  });

  test('a kind that the chart computes is served only where the cluster has it', async () => {
    const has = (api, kind) => `{{ $kind := "${kind}" }}{{ .Capabilities.APIVersions.Has (printf "${api}/%s" $kind) }}`;
    const tests = [has('apps/v1', 'Deployment'), has('apps/v1', 'Job'), has('policy/v1beta1', 'PodSecurityPolicy')];
    const next = chart(configMapTemplate(`a: "${[...tests, has('example.com/v1', 'Cart')].join(' ')}"`));
    const { targets } = await diff(plain(), next, '--show-diff', '--api-versions', 'example.com/v1/Cart');
    expect(targets[0].changes[0].fields).toMatchObject([{ after: 'true false false true' }]);
  });

  test("lookup finds the old release's objects and the user's, except under Argo CD", async () => {
    const objects = temporaryFolder({ 'own.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: own}\n' });
    const count = 'len (default (list) (lookup "v1" "ConfigMap" .Release.Namespace "").items)';
    expect(await evaluate(`eq 2 (${count})`, plain(), '--objects', objects)).toBe('true');
    expect(await evaluate(`eq 0 (${count})`, plain(), '--objects', objects, '--engine', 'argocd')).toBe('true');
  });

  test('lookup finds a Secret that the deployed pods read, and no other', async () => {
    const env = [{ name: 'PASSWORD', valueFrom: { secretKeyRef: { name: 'mine', key: 'password' } } }];
    const pods = stringify(deployment({ container: { env } }));
    const needing = (name) =>
      chart(
        `${pods}{{ $_ := required "no password" (dig "data" "password" "" (lookup "v1" "Secret" .Release.Namespace "${name}")) }}`,
      );
    expect(await diff(chart(pods), needing('mine'))).toMatchObject({
      verdict: 'pass',
      notChecked: [{ limit: 'no-cluster' }],
    });
    expect(raisedRules(await diff(chart(pods), needing('other')))).toEqual(['render-failed']);
  });

  test("lookup shows Helm's ownership marks on the release's objects only", async () => {
    const objects = temporaryFolder({ 'own.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: own}\n' });
    const old = chart('apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\n');
    const isMarked = (name) => `(hasKey (lookup "v1" "ConfigMap" .Release.Namespace "${name}").metadata "annotations")`;
    expect(await evaluate(`list ${isMarked('settings')} ${isMarked('own')}`, old, '--objects', objects)).toBe(
      '[true false]',
    );
  });

  test('a chart may repeat the volume, address and node port that the cluster gave its objects', async () => {
    const found = (kind) => `(lookup "v1" "${kind}" .Release.Namespace "shop").spec`;
    const objects = (claim, service, port) => `apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: shop}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, ${claim}}
---
apiVersion: v1
kind: Service
metadata: {name: shop}
spec: {type: NodePort, ports: [{port: 80, ${port}}], ${service}}
`;
    const repeating = objects(
      `volumeName: {{ ${found('PersistentVolumeClaim')}.volumeName }} `,
      `clusterIP: {{ ${found('Service')}.clusterIP }} `,
      `nodePort: {{ (first ${found('Service')}.ports).nodePort }} `,
    );
    // On the way back, Helm 3's patch would take the volume's name away.
    const notes = engine === 'helm3' ? [{ rule: 'no-way-back', path: 'spec.volumeName' }] : [];
    expect((await diff(chart(objects('', '', '')), chart(repeating))).findings).toMatchObject(notes);
  });

  test('a password that lookup keeps is no change, and one that is generated again is', async () => {
    const kept = chart(
      secret(
        '{{ dig "data" "password" (randAlpha 9 | b64enc) (lookup "v1" "Secret" .Release.Namespace "db") | b64dec }}',
      ),
    );
    expect(await diff(kept, kept)).toMatchObject({ findings: [], targets: [{ objects: { unchanged: 1 } }] });
    const generated = chart(secret('{{ randAlpha 9 }}'));
    expect(raisedRules(await diff(generated, generated))).toEqual(['secret-regenerated']);
  });

  test('a CRD that is rendered only where it is not served is installed, and then deleted', async () => {
    const guard = '{{ if not (.Capabilities.APIVersions.Has "example.com/v1") }}';
    const guarded = chart(`${guard}\n${stringify(crd())}{{ end }}`);
    expect(raisedRules(await diff(guarded, guarded))).toEqual(['data-deleted']);
  });

  test.each([
    ['NOTES.txt', (text) => ({ 'templates/NOTES.txt': text })],
    ['a file given to tpl', (text) => ({ 'templates/a.yaml': '{{ tpl (.Files.Get "a.txt") . }}', 'a.txt': text })],
  ])('lookup finds kube-system from %s', async (_, files) => {
    const needs = '{{ if not (lookup "v1" "Namespace" "" "kube-system").metadata.uid }}{{ fail "no uid" }}{{ end }}';
    expect((await diff(plain(), chart(configMapTemplate('a: b'), files(needs)))).findings).toEqual([]);
  });

  test('other random output is no change', async () => {
    const random = chart(
      `${configMapTemplate('id: "{{ uuidv4 }}"')}\n---\n${job('run-{{ randAlpha 8 | lower }}', 'a')}`,
    );
    expect((await diff(random, random)).findings).toEqual([]);
  });

  test('random output in an immutable field is refused like any other change', async () => {
    const random = chart(job('fixed', '{{ uuidv4 }}'));
    expect(raisedRules(await diff(random, random))).toEqual(['immutable-field-changed']);
  });

  test('a Job that is named after the time is a new Job, even if both renders agree on it', async () => {
    const timed = (annotation) => chart(job('run-{{ now | date `2006` }}0101120000', annotation));
    expect((await diff(timed('a'), timed('b'))).findings).toEqual([]);
  });

  test('a kind that the cluster lacks is a finding, not a failed render', async () => {
    const removed =
      '# {{ len .Capabilities.APIVersions }}\napiVersion: policy/v1beta1\nkind: PodSecurityPolicy\nmetadata: {name: shop}\n';
    expect(
      raisedRules(await diff(plain(), chart(removed, { 'templates/kept.yaml': configMapTemplate('a: b') }))),
    ).toEqual(['api-not-served']);
  });

  test('files count towards the size of the release record unless .helmignore leaves them out', async () => {
    const blob = { 'files/blob.bin': randomBytes(900_000) };
    expect(raisedRules(await diff(plain(), chart(configMapTemplate('a: b'), blob)))).toEqual(['release-too-large']);
    expect(
      raisedRules(await diff(plain(), chart(configMapTemplate('a: b'), { ...blob, '.helmignore': 'files/\n' }))),
    ).toEqual([]);
  });
});
