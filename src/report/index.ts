import type { Report } from '../model/report';
import { formatJson } from './json';
import type { FormatOptions } from './options';
import { formatText } from './text';

export const FORMATS = {
  text: formatText,
  json: formatJson,
} satisfies Record<string, (report: Report, options: FormatOptions) => string>;

export type Format = keyof typeof FORMATS;
