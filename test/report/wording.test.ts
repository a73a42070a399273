// The one place that holds each format's wording. After a change that you meant: npx vitest run wording --update
import { expect, test } from 'vitest';
import { version } from '../../package.json';
import { FORMATS } from '../../src/report';
import { CHANGES, finding, pinOf, reportWith } from './reports';

const secret = { apiVersion: 'v1', kind: 'Secret', namespace: 'team', name: 'shop' };
const plain = { fix: undefined, change: undefined, path: undefined };

/** A little of everything: each severity, a waiver, a gap that blocks and one that does not, and a target that passes. */
const REPORT = reportWith({
  targets: [
    { name: 'shop', from: '1.4.0', to: '2.0.0', engine: 'flux', kubeVersion: '1.34.3', pin: pinOf('shop', '2.0.0') },
    {
      name: 'cache',
      from: '3.0.0',
      to: '3.0.1',
      engine: 'argocd',
      assumed: ['Claims are bound.'],
      changes: CHANGES,
      notes: [{ file: 'README.md', line: 9, heading: 'To 3.0.1', text: 'Restart the clients.' }],
    },
    { name: 'mail', engine: 'flux' },
  ],
  findings: [
    finding(),
    finding({
      ...plain,
      rule: 'deprecated-field',
      surface: 'registry',
      effect: 'deprecated',
      severity: 'warning',
      message: 'spec.old is deprecated.',
      location: { file: 'apps/shop.yaml', line: 12 },
      removal: { project: 'kubernetes', version: '1.40' },
    }),
    finding({ ...plain, rule: 'object-left-behind', effect: 'note', severity: 'info', message: 'It stays.' }),
    finding({
      ...plain,
      rule: 'data-deleted',
      effect: 'data-loss',
      resource: secret,
      message: 'It is deleted.',
      waived: { reason: 'It was copied.', expires: '2027-01-01' },
    }),
  ],
  notChecked: [
    { what: 'the chart', why: 'its repository is unreachable', target: 'mail' },
    { what: 'values from Secret team/shop', why: 'it is SOPS-encrypted', target: 'shop', limit: 'encrypted' },
  ],
});

/** The page's style and script are not wording, and the browser tests cover them. */
const wordsOfPage = (html) =>
  html
    .replace(/<(style|script)\b.*?<\/\1>/gs, '')
    .replace(/<\/?(code|strong|em|b|a|span)\b[^>]*>/g, '')
    .replace(/(\s*<[^>]*>)+\s*/g, '\n')
    .trimStart();

/** What SARIF says of each rule is in docs/rules.md. */
const withoutRules = (sarif) =>
  JSON.stringify(JSON.parse(sarif), (key, value) => (key === 'rules' ? undefined : value), 2);

const WORDS_OF = { html: wordsOfPage, sarif: withoutRules };

test.each(Object.keys(FORMATS))('%s', async (format) => {
  const output = FORMATS[format](REPORT, { showDiff: true }).replaceAll(version, 'VERSION');
  await expect(WORDS_OF[format]?.(output) ?? output).toMatchFileSnapshot(`wording/${format}.snap`);
});
