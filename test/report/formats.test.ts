import { SaxesParser } from 'saxes';
import { describe, expect, test } from 'vitest';
import reportSchema from '../../schemas/report.schema.json';
import { EFFECTS, SEVERITIES } from '../../src/model/finding';
import { FORMATS } from '../../src/report';
import { validated } from '../../src/yaml/validate';
import {
  AWKWARD,
  AWKWARD_EVERYWHERE,
  FAILING,
  INCOMPLETE,
  PASSING,
  WAIVED,
  WITH_GAP,
  finding,
  fleetReport,
  pinOf,
  reportWith,
} from './reports';
import { sarifRun } from './sarif';

const REPORTS = { PASSING, FAILING, WAIVED, INCOMPLETE, WITH_GAP, AWKWARD_EVERYWHERE, FLEET: fleetReport(4, 4) };

/** Every element in order. The parser throws at anything that is not well-formed. */
function elementsOf(xml) {
  const elements = [];
  const parser = new SaxesParser();
  parser.on('opentag', ({ name, attributes }) => elements.push({ tag: name, ...attributes }));
  parser.write(xml).close();
  return elements;
}

describe.each(Object.keys(FORMATS))('%s', (format) => {
  test('shows waivers and what was not checked', () => {
    expect(FORMATS[format](WAIVED, {})).toContain('planned downtime');
    expect(FORMATS[format](INCOMPLETE, {})).toContain('its repository is unreachable');
    expect(FORMATS[format](WITH_GAP, {})).toContain('they are encrypted');
  });

  test('lets no text steer a terminal or a runner', () => {
    const output = FORMATS[format](AWKWARD_EVERYWHERE, { showDiff: true });
    expect(output).not.toMatch(/[^\P{Cc}\n]/u);
    expect(output).not.toMatch(/^\s*::error::no/m);
  });
});

describe('the JSON schema', () => {
  test.each(Object.entries(REPORTS))('takes %s', (_, report) => {
    expect(validated(report, { file: 'report' }, reportSchema)).toBe(report);
  });

  test('knows every effect and severity, and no other', () => {
    const { effect, severity } = reportSchema.definitions.finding.properties;
    expect([effect.enum, severity.enum]).toEqual([EFFECTS, SEVERITIES]);
  });
});

describe('SARIF', () => {
  test.each(Object.entries(REPORTS))('is valid for %s, and describes each rule that it uses', (_, report) => {
    const { tool, results } = sarifRun(FORMATS.sarif(report));
    expect(new Set(results.map(({ ruleId }) => ruleId))).toEqual(new Set(tool.driver.rules.map(({ id }) => id)));
  });

  test("puts a finding in a chart's template at the pin that brought it, under the finding's fingerprint", () => {
    const report = reportWith({ targets: [{ name: 'shop', pin: pinOf('shop', '2.0.0') }], findings: [finding()] });
    const [result] = sarifRun(FORMATS.sarif(report)).results;
    expect(result.locations[0].physicalLocation).toMatchObject({
      artifactLocation: { uri: 'apps/shop.yaml' },
      region: { startLine: 9 },
    });
    expect(result.partialFingerprints['hermesCheck/v1']).toBe(report.findings[0].fingerprint);
  });

  test('suppresses a waived finding, and makes an error of an open question', () => {
    expect(sarifRun(FORMATS.sarif(WAIVED)).results).toMatchObject([
      { level: 'note', suppressions: [{ justification: 'planned downtime' }] },
    ]);
    expect(sarifRun(FORMATS.sarif(INCOMPLETE))).toMatchObject({
      invocations: [{ executionSuccessful: true, exitCode: 2 }],
      results: [{ ruleId: 'not-checked', level: 'error' }],
    });
  });

  test('makes no link or placeholder of a message', () => {
    const report = reportWith({
      findings: [finding({ resource: undefined, fix: undefined, message: 'a[0] {0} [l](x)' })],
    });
    expect(sarifRun(FORMATS.sarif(report)).results[0].message.text).toBe('a[0] {{0}} [l\\](x)');
  });
});

describe('JUnit', () => {
  const totalsOf = (report) => {
    const [{ tests, failures, errors, skipped }] = elementsOf(FORMATS.junit(report));
    return [tests, failures, errors, skipped].map(Number);
  };
  const warning = { findings: [finding({ effect: 'breaking', severity: 'warning' })] };

  test.each([
    ['a pass', PASSING, [2, 0, 0, 0]],
    ['a failure', FAILING, [2, 2, 0, 0]],
    ['a waiver', WAIVED, [2, 0, 0, 1]],
    ['an open question', INCOMPLETE, [2, 0, 2, 0]],
    ['a minor gap', WITH_GAP, [2, 0, 0, 1]],
    ['a warning', reportWith(warning), [2, 0, 0, 1]],
    ['a warning under --fail-on warning', reportWith(warning, { failOn: 'warning' }), [2, 2, 0, 0]],
  ])('counts tests, failures, errors and skips for %s', (_, report, totals) => {
    expect(totalsOf(report)).toEqual(totals);
  });

  test('stays well-formed, and keeps text as text', () => {
    const elements = elementsOf(FORMATS.junit(AWKWARD_EVERYWHERE));
    expect(new Set(elements.map(({ tag }) => tag))).toEqual(
      new Set(['testsuites', 'testsuite', 'testcase', 'failure', 'error', 'skipped']),
    );
    expect(elements.find(({ tag }) => tag === 'error').message).toContain(AWKWARD.split('\n')[0]);
  });
});

describe('GitHub annotations', () => {
  test('are one line each, whatever the text', () => {
    const lines = FORMATS.github(AWKWARD_EVERYWHERE).trimEnd().split('\n');
    expect(lines.map((line) => line.split(' ')[0])).toEqual(['::error', '::error', '::notice', 'FAIL:']);
    const [, properties, message] = /^::error (.*?)::(.*)$/.exec(lines[1]);
    expect(properties.split(',').map((property) => property.split('=')[0])).toEqual(['file', 'line', 'title']);
    expect(decodeURIComponent(message)).toContain(AWKWARD.split('\n')[0]);
  });

  test('make an error of an open question', () => {
    expect(FORMATS.github(INCOMPLETE)).toMatch(/^::error .*Not checked: the chart.*\nINCOMPLETE: /);
  });
});

test("GitLab's code quality report has every required field, and is empty only when nothing is left to say", () => {
  expect(JSON.parse(FORMATS.gitlab(PASSING))).toEqual([]);
  expect(JSON.parse(FORMATS.gitlab(INCOMPLETE))).toEqual([
    {
      description: 'Not checked: the chart: its repository is unreachable',
      check_name: 'not-checked',
      fingerprint: expect.stringMatching(/^[0-9a-f]{16}$/),
      severity: 'critical',
      location: { path: 'shop', lines: { begin: 1 } },
    },
  ]);
});
