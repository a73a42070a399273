import schema from '../../schemas/report.schema.json';
import type { Report } from '../model/report';
import { displayName, readText } from '../sources/files';
import { CheckError } from '../util/errors';
import type { Json } from '../util/json';
import { validated } from '../yaml/validate';
import type { ReportFile } from './merge';

export function readReportFile(path: string): ReportFile {
  const file = displayName(path);
  const text = readText(path);
  let value: Json;
  try {
    value = JSON.parse(text) as Json;
  } catch {
    throw new CheckError('it is not a whole JSON report; write one with -o json', { file });
  }
  return { file, report: validated<Report>(value, { file }, schema) };
}
