import { writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { InvalidArgumentError } from 'commander';
import type { Report } from '../model/report';
import { FORMATS, type Format } from '../report';
import type { FormatOptions } from '../report/options';
import { isFolder, onFile } from '../sources/files';
import { isDefined } from '../util/collections';
import { CheckError } from '../util/errors';
import { didYouMean } from '../util/suggest';
import { appendJobSummary, pathInRepository } from './ci';

export interface Output {
  format: Format;
  /** Stdout when absent. */
  file?: string;
}

/** What `helm upgrade -o` takes, so that a pasted line works. YAML readers read JSON. */
const HELM_FORMATS = new Map([
  ['table', 'text'],
  ['yaml', 'json'],
]);

export function collectOutput(value: string, earlier: Output[] = []): Output[] {
  const [, name = '', file] = /^([^=]*)(?:=(.+))?$/s.exec(value) ?? [];
  const format = HELM_FORMATS.get(name) ?? name;
  const known = Object.keys(FORMATS);
  if (!known.includes(format))
    throw new InvalidArgumentError(`The formats are ${known.join(', ')}${didYouMean(name, known) || '.'}`);
  if (!file && earlier.some((output) => !output.file))
    throw new InvalidArgumentError('Only one format can go to stdout; give the others a file, as FORMAT=FILE.');
  return [...earlier, { format: format as Format, file }];
}

/** It comes before the work: once `--fix` has written, its report cannot be made again. */
export function assertPlacesExist(files: readonly (string | undefined)[]): void {
  for (const file of files.filter(isDefined)) {
    if (isFolder(file)) throw new CheckError('it is a folder; name a file', { file });
    if (!isFolder(dirname(file))) throw new CheckError('its folder does not exist', { file });
  }
}

/** Text goes to the stream unless another format does. */
export function writeReport(
  report: Report,
  outputs: readonly Output[],
  given: FormatOptions,
  stream: NodeJS.WriteStream = process.stdout,
): void {
  // An audit gives its paths from the top of the checkout already.
  const options = report.command === 'audit' ? given : { ...given, pathInRepository };
  if (outputs.some(({ format }) => format === 'github')) appendJobSummary(report, options);
  for (const { format, file } of outputs) {
    if (file) onFile(file, () => writeFileSync(file, FORMATS[format](report, { ...options, color: false })));
  }
  const format = outputs.find((output) => !output.file)?.format ?? 'text';
  stream.write(FORMATS[format](report, { ...options, color: wantsColor(stream) }));
}

function wantsColor(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY && !process.env.NO_COLOR && process.env.TERM !== 'dumb';
}
