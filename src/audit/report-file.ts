import schema from '../../schemas/report.schema.json';
import { CheckError } from '../model/errors';
import type { Json } from '../model/json';
import type { Report } from '../model/report';
import { displayName, readText } from '../sources/files';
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
