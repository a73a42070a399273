import { text } from './formats';

interface CronField {
  readonly min: number;
  readonly max: number;
  readonly names?: readonly string[];
}

const FIELDS: readonly CronField[] = [
  { min: 0, max: 59 },
  { min: 0, max: 23 },
  { min: 1, max: 31 },
  { min: 1, max: 12, names: ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'] },
  { min: 0, max: 6, names: ['sun', 'mon', 'tue', 'wed', 'thu', 'fri', 'sat'] },
];

const MACRO =
  /^@(?:yearly|annually|monthly|weekly|daily|midnight|hourly|every [-+]?(?:0|(?:[\d.]+(?:[nuµm]?s|m|h))+))$/;

export const cronSchedule = text((written) => {
  const schedule = written.replace(/^(?:CRON_)?TZ=\S*\s+/, '');
  const parts = schedule.trim().split(/\s+/);
  const fits = parts.length === FIELDS.length && FIELDS.every((field, index) => isList(parts[index] ?? '', field));
  return fits || MACRO.test(schedule) ? undefined : 'must be a cron schedule of five fields, or a macro such as @daily';
});

export const timeZone = text((name) => {
  try {
    // Intl takes a name in any case, and the server does not.
    const spelt = new Intl.DateTimeFormat('en', { timeZone: name }).resolvedOptions().timeZone;
    return spelt !== name && spelt.toLowerCase() === name.toLowerCase() ? `must be written ${spelt}` : undefined;
  } catch {
    return 'must be the name of a time zone, such as Europe/Paris';
  }
});

function isList(list: string, field: CronField): boolean {
  return list
    .split(',')
    .filter(Boolean)
    .every((range) => isRange(range, field));
}

function isRange(range: string, { min, max, names = [] }: CronField): boolean {
  const [, from, to = from, step = '1'] = /^([*?]|\w+)(?:-(\w+))?(?:\/(\d+))?$/.exec(range.toLowerCase()) ?? [];
  if (from === undefined || Number(step) === 0) return false;
  if (from === '*' || from === '?') return true;
  const numberOf = (word = ''): number => (names.includes(word) ? names.indexOf(word) + min : Number(word));
  return min <= numberOf(from) && numberOf(from) <= numberOf(to) && numberOf(to) <= max;
}
