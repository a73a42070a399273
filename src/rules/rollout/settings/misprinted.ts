import { valuesOf } from '../../../analysis/values-keys';
import type { Effect } from '../../../model/finding';
import type { Resource } from '../../../model/resource';
import type { Upgrade } from '../../../model/upgrade';
import { listOf } from '../../../model/words';
import { stringsIn } from '../../../util/json';
import { memoize } from '../../../util/memoize';
import { formatPath, scalarsOf } from '../../../util/path';
import { settingsOf } from '../../../values/settings';
import type { Detection, Rule } from '../../rule';
import { type Text, changedObjects, isWrittenOut, textsOf } from './texts';

interface Misprint {
  readonly pattern: RegExp;
  /** What the message shows in place of the match, which may hold a value. */
  readonly shown: string;
  readonly cause: string;
  readonly effect?: Effect;
}

/** What Go's templates print where a value does not fit. */
const MISPRINTS: readonly Misprint[] = [
  {
    pattern: /%![a-zA-Z]?\((?:[\w.[\]* {}]+=|<nil>|MISSING|EXTRA |NOVERB|BAD)[^)\n]*\)/g,
    shown: '%!(...)',
    cause: 'printf got a value of another type, or none',
  },
  { pattern: /<no value>/g, shown: '<no value>', cause: 'the template reads a key that has no value' },
  { pattern: /<nil>/g, shown: '<nil>', cause: 'the template prints a key that has no value', effect: 'breaking' },
  {
    pattern: /(?<!\w)map\[(?:[\w./-]+:[^\]\n]*)?\](?![\w[*])/g,
    shown: 'map[...]',
    cause: 'the template prints a map where it expects text',
    effect: 'breaking',
  },
];

const EXPONENT = /(?<![\d.])\d(?:\.\d+)?e\+\d\d(?!\d)/g;
/** PromQL reads an exponent as the number that it is. */
const READS_EXPONENTS = /^(?:PrometheusRule|VMRule)$/;

export const valueMisprinted: Rule = {
  id: 'value-misprinted',
  surface: 'manifest',
  effect: 'regression',
  title: 'A template prints something other than the value',
  explanation:
    'Helm renders on when a value does not fit: it prints %!s(...), <no value>, <nil>, map[...] or [a b], and a number of ' +
    'seven digits or more as 1.048576e+06. The app gets that text. It is a warning where the app may cope, as with a ' +
    'number, and in annotations. Text that the chart or your values spell out is left alone.',
  example: 'printf "cache:%s" gets your port as a number, and the address becomes cache:%!s(float64=6380).',
  remedy: 'Give the value in the type that the new chart expects; quote a number.',
  *check(upgrade) {
    // In plain manifests, nothing tells what was meant.
    if (!upgrade.new.chart) return;
    for (const { old, new: resource } of changedObjects(upgrade)) {
      for (const text of textsOf(resource)) {
        const isNew = (match: string): boolean =>
          !(old && textsOf(old).some((one) => one.place === text.place && one.text.includes(match)));
        const found =
          misprintIn(upgrade, text, isNew) ??
          listIn(upgrade, text, isNew) ??
          exponentIn(upgrade, resource, text, isNew);
        const isRemark = text.path.includes('annotations');
        if (found) yield { resource, path: text.path, ...found, ...(isRemark && { effect: 'breaking' }) };
      }
    }
  },
};

function misprintIn(upgrade: Upgrade, { text, place }: Text, isNew: (match: string) => boolean): Detection | undefined {
  for (const { pattern, shown, cause, effect } of MISPRINTS) {
    if (text.search(pattern) < 0) continue;
    // Templates often test for the bare words, so those count as written out only with what stands before them.
    const match = [...text.matchAll(pattern)].find(
      ({ 0: found, index }) =>
        isNew(found) && !isWrittenOut(upgrade.new, text.slice(Math.max(index - 4, 0), index) + found),
    );
    if (!match) continue;
    const keys = keysOfNumber(upgrade, Number(/\((?:float64|int64)=([^)]+)\)/.exec(match[0])?.[1]));
    return {
      effect,
      message: `Its ${place} gets ${shown} in place of a value: ${cause}.`,
      fix: keys
        ? `Quote the number in ${keys}.`
        : "Compare your values with the new chart's values.yaml for a key that is missing or has changed its type.",
    };
  }
  return undefined;
}

/** Go prints a list as `[a b]`, with no commas. */
function listIn(upgrade: Upgrade, { text, place }: Text, isNew: (match: string) => boolean): Detection | undefined {
  const printed = text.includes('[')
    ? listsOf(upgrade).find(({ match }) => text.includes(match) && isNew(match))
    : undefined;
  return (
    printed && {
      effect: 'breaking',
      message: `Its ${place} gets the list in ${formatPath(printed.path)} as Go prints one, in brackets and with no commas.`,
      fix: `Give ${formatPath(printed.path)} as one string.`,
    }
  );
}

const listsOf = memoize(({ new: next }: Upgrade) =>
  settingsOf(next.values.merged).flatMap(({ path, value }) => {
    const items = stringsIn(value);
    return items.length > 1 ? [{ path, match: `[${items.join(' ')}]` }] : [];
  }),
);

function exponentIn(
  upgrade: Upgrade,
  { kind }: Resource,
  { text, place }: Text,
  isNew: (match: string) => boolean,
): Detection | undefined {
  const matches = READS_EXPONENTS.test(kind) ? [] : (text.match(EXPONENT) ?? []);
  const garbled = matches.find(
    (match) => isNew(match) && keysOfNumber(upgrade, Number(match)) && !isWrittenOut(upgrade.new, match),
  );
  if (!garbled) return undefined;
  const keys = keysOfNumber(upgrade, Number(garbled));
  return {
    effect: 'breaking',
    message: `Its ${place} gets the number in ${keys} in exponent form, which a program that expects a whole number refuses or misreads.`,
    fix: `Set ${keys} to the same number in quotes.`,
  };
}

const numbersOf = memoize(({ new: next }: Upgrade) =>
  scalarsOf(valuesOf(next)).filter(([, value]) => typeof value === 'number'),
);

function keysOfNumber(upgrade: Upgrade, number: number): string {
  const keys = numbersOf(upgrade).filter(([, value]) => value === number);
  return listOf(keys.map(([path]) => formatPath(path)));
}
