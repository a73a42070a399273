// Writes another version where a pin is written.
import { dirname, join } from 'node:path';
import type { Pin } from '../model/report';
import { exists } from '../sources/files';
import { type JsonObject, asObject } from '../util/json';
import type { ChangedFile } from './changed-files';
import { revisedAt } from './places';
import type { Locked, OpenFile } from './user-files';

const VERSION_FIELDS = ['version', 'tag', 'semver', 'targetRevision', 'name'];
/** Beside a tag, these win over it. */
const STRONGER_FIELDS = ['digest', 'commit'];

/** `files` with one more pin moved. */
export function withPinAt(
  files: readonly ChangedFile[],
  pin: Pin,
  version: string,
  open: OpenFile,
): ChangedFile[] | Locked {
  const { version: written = '', location, floating } = pin;
  if (floating) return { why: 'the pin is a range or a branch' };
  const file = open(location.file);
  if ('why' in file) return file;
  const lock = /(?:^|\/)(Chart|requirements)\.yaml$/.exec(file.name)?.[1];
  if (lock && exists(join(dirname(file.path), `${lock}.lock`)))
    return { why: `${lock}.lock would be out of date, and only \`helm dependency update\` writes it` };

  const fieldIn = (map: JsonObject): string | undefined =>
    VERSION_FIELDS.find((field) => typeof map[field] === 'string' && map[field].endsWith(written));
  const part = file.parts.findLast(({ value, origin: { lineOf } }) => {
    const field = fieldIn(asObject(value));
    return field !== undefined && [lineOf?.([field]), lineOf?.([])].includes(location.line);
  });
  const map = asObject(part?.value);
  const field = fieldIn(map);
  if (!part || field === undefined) return { why: 'a variable or a template gives the version' };
  if (STRONGER_FIELDS.some((name) => map[name] !== undefined)) return { why: 'a digest or a commit is pinned too' };

  const prefix = (map[field] as string).slice(0, -written.length);
  const current = files.find((changed) => changed.file === file)?.text ?? file.text;
  const address = part.address.map((step, index) =>
    index === part.address.length - 1 ? { ...step, path: [...step.path, field] } : step,
  );
  const text = revisedAt(current, address, { wanted: prefix + version });
  if (text === undefined) return { why: 'the way that it is written cannot say the new version' };
  return [...files.filter((changed) => changed.file !== file), { file, text }];
}
