import { createTwoFilesPatch } from 'diff';
import type { FilesInventory } from '../deprecations/files';
import { secretsOf } from '../model/known-secrets';
import { redactText } from '../model/redact-text';
import { counted } from '../model/words';
import { printable } from '../report/paint';
import { unique } from '../util/collections';
import { asObject } from '../util/json';
import { formatLocation } from '../util/location';
import { valueAt } from '../util/path';
import type { Migration, Remark } from './plan';

export interface ChangedFile {
  readonly file: string;
  readonly text: string;
  readonly migrated: string;
}

/** Redacted, since a renamed key shares its line with its value. */
export function diffsOf(changed: readonly ChangedFile[], { resources, documents }: FilesInventory): string {
  const values = [
    ...documents.map(({ value }) => asObject(value)),
    ...resources.map(({ body }) => asObject(valueAt(body, 'spec.values'))),
  ];
  return redactText(changed.map(diffOf).join(''), [secretsOf({ values, resources })]);
}

/** With no context: the lines around a rewrite may hold a Secret's data. */
function diffOf({ file, text, migrated }: ChangedFile): string {
  const patch = createTwoFilesPatch(file, file, text, migrated, undefined, undefined, { context: 0 });
  return `${patch.slice(patch.indexOf('--- ')).split(/\r?\n/).map(printable).join('\n')}\n`;
}

export function summaryOf({ texts, rewritten, leftAlone, refused, notes }: Migration, dryRun = false): string {
  const section = (heading: string, remarks: readonly Remark[]): string[] => {
    const lines = remarks.map(({ location, text }) => `  ${location ? `${formatLocation(location)}  ` : ''}${text}`);
    return lines.length > 0 ? [heading, ...unique(lines), ''] : [];
  };
  const outcome = `${dryRun ? 'Would make' : 'Made'} ${counted(rewritten.length, 'rewrite')} in ${counted(texts.size, 'file')}`;
  const rest = [
    ...(leftAlone.length > 0 ? [`${leftAlone.length} left alone`] : []),
    ...(refused.length > 0 ? [`${refused.length} refused`] : []),
  ];
  const lines = [
    ...(dryRun ? [] : section('Rewritten', rewritten)),
    ...section('Left alone', leftAlone),
    ...section('Refused', refused),
    ...notes.flatMap((note) => [`Note: ${note}`, '']),
    `${[rewritten.length > 0 ? outcome : 'Nothing was rewritten', ...rest].join('; ')}.`,
  ];
  return `${lines.map(printable).join('\n')}\n`;
}
