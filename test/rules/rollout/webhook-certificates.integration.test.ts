// Helm makes the certificates here, as it does in the charts that these faults come from.
import { expect, test } from 'vitest';
import { temporaryChart } from '../../support/files';
import { core, workload } from '../../support/hooks';
import { raisedRules } from '../../support/objects';
import { reportOf } from '../../support/programs';
import { configuration, service } from './webhooks';

const ISSUE = `{{- $ca := genCA "shop" 1 }}{{ $cert := genSignedCert "guard" nil (list "guard.team.svc") 1 $ca }}`;

function chart({ caBundle = '$ca', name = 'guard', annotations = {}, more = [] } = {}) {
  const server = workload({ volumes: [{ name: 'tls', secret: { secretName: 'tls' } }] });
  server.spec.template.metadata.annotations = annotations;
  const objects = [
    core('Secret', 'tls', { data: { 'tls.crt': '{{ $cert.Cert | b64enc }}', 'tls.key': '{{ $cert.Key | b64enc }}' } }),
    server,
    service(name),
    configuration({
      clientConfig: { service: { name, namespace: 'team' }, caBundle: `{{ ${caBundle}.Cert | b64enc }}` },
    }),
    ...more,
  ];
  return temporaryChart({
    'templates/all.yaml': [ISSUE, ...objects.map((object) => JSON.stringify(object))].join('\n---\n'),
  });
}

const annotations = { checksum: '{{ $cert.Cert | sha256sum }}' };
const MISMATCH = 'webhook-certificate-mismatch';
const basket = { apiVersion: 'example.com/v1', kind: 'Basket', metadata: { name: 'weekly' } };

test.each([
  ['the pods restart', { annotations }, {}, []],
  ['the pods stay', {}, {}, [MISMATCH]],
  ['the caBundle comes from another CA', { annotations }, { caBundle: '(genCA `other` 1)' }, [MISMATCH]],
  ['the Service is renamed', { annotations }, { name: 'sentry' }, ['object-removed', MISMATCH]],
  ['a covered object follows', { annotations, more: [basket] }, {}, ['webhook-blocks-upgrade']],
])('a CA is renewed, and %s', async (_, both, change, expected) => {
  const report = await reportOf([
    'diff',
    chart(both),
    chart({ ...both, ...change }),
    '-n',
    'team',
    '--engine',
    'helm4',
  ]);
  expect(raisedRules(report).sort()).toEqual(expected);
});
