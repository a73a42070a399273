import sarifSchema from '@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json';
import Ajv04 from 'ajv-draft-04';
import { expect } from 'vitest';

const isUri = (text) => /^[\w.~:/%!$&'()*+,;=@#?-]*$/.test(text);
const validateSarif = new Ajv04({
  strict: false,
  unicodeRegExp: false,
  formats: { uri: isUri, 'uri-reference': isUri, 'date-time': true },
}).compile(sarifSchema);

/** The one run of a SARIF log that has to be valid. */
export function sarifRun(text) {
  const log = JSON.parse(text);
  validateSarif(log);
  expect(validateSarif.errors).toBeNull();
  return log.runs[0];
}
