import { CheckError } from '../model/errors';
import { EFFECTS, SEVERITIES } from '../model/finding';
import type { Json } from '../model/json';
import { REPORT_VERSION, type Report } from '../model/report';
import { displayName, readText } from '../sources/files';
import { validated } from '../yaml/validate';
import type { ReportFile } from './merge';

const TEXT = { type: 'string' };
const COUNT = { type: 'integer', minimum: 1, maximum: 9999 };

const objectWith = (properties: object): object => ({ type: 'object', properties, required: Object.keys(properties) });
const listWith = (properties: object): object => ({ type: 'array', items: objectWith(properties) });

/** What joining and judging rely on. Reports may have more fields. */
const SCHEMA = {
  allOf: [
    objectWith({
      schemaVersion: { const: REPORT_VERSION },
      verdict: { enum: ['pass', 'fail', 'incomplete'] },
      command: TEXT,
      targets: listWith({ name: TEXT }),
      findings: listWith({
        rule: TEXT,
        target: TEXT,
        message: TEXT,
        effect: { enum: EFFECTS },
        severity: { enum: SEVERITIES },
      }),
      notChecked: listWith({ what: TEXT, why: TEXT }),
    }),
    { properties: { shard: objectWith({ index: COUNT, count: COUNT }) } },
  ],
};

export function readReportFile(path: string): ReportFile {
  const file = displayName(path);
  const text = readText(path);
  let value: Json;
  try {
    value = JSON.parse(text) as Json;
  } catch {
    throw new CheckError('it is not a whole JSON report; write one with -o json', { file });
  }
  return { file, report: validated<Report>(value, { file }, SCHEMA) };
}
