import type { Chart } from '../../model/chart';
import { memoize } from '../../util/memoize';
import { decodeText } from '../../yaml/text';
import { actionsIn, argumentsAt } from './syntax';

/** What replaces a function's name, and what follows its arguments. Backquotes survive in any kind of YAML string. */
type StandIn = readonly [name: string, after?: string];

const DIGITS: StandIn = ['printf `%0[2]*[1]d` 0', ' | replace `0` `7`'];
const LETTERS: StandIn = ['printf `%0[2]*[1]d` 0', ' | replace `0` `r`'];
const JOINED: StandIn = ['list', ' | join `/`'];
/** The arguments become the certificate, so that a value which feeds one shows in the output. */
const CERTIFICATE: StandIn = ['list', ' | toJson | printf `{%q:%q,%q:%q}` `Key` `key` `Cert` | fromJson'];

const STAND_INS = new Map<string, StandIn>([
  ['now', ['(toDate `2006` `2020`)']],
  ['uuidv4', ['(print `77777777-7777-4777-8777-777777777777`)']],
  ['randNumeric', DIGITS],
  ['randInt', ['min', ' | int']],
  ['randBytes', [LETTERS[0], ' | b64enc']],
  ['htpasswd', ['printf `%s:%s`']],
  ['keys', ['keys', ' | sortAlpha']],
  ...['randAlpha', 'randAlphaNum', 'randAscii'].map((name) => [name, LETTERS] as const),
  ...['shuffle', 'bcrypt', 'encryptAES', 'genPrivateKey'].map((name) => [name, JOINED] as const),
  ...['genCA', 'genSelfSignedCert', 'genSignedCert'].flatMap((name) => [
    [name, CERTIFICATE] as const,
    [`${name}WithKey`, CERTIFICATE] as const,
  ]),
  ['buildCustomCert', CERTIFICATE],
]);

const MAY_VARY = new RegExp(String.raw`[\s(|{](?:${[...STAND_INS.keys()].join('|')})\b`);
const MAY_RUN = /^(?:templates\/|values\.yaml$|(?!crds\/|Chart\.|values\.|.*\.(?:md|json)$))/;

/** The template with each function that is random, or reads the clock, replaced by one that is neither. */
export function steadyTemplate(template: string): string {
  if (!MAY_VARY.test(template)) return template;
  const splices = actionsIn(template).flatMap(({ tokens }) =>
    tokens.flatMap((token, index) => {
      const [name, after = ''] = STAND_INS.get(token.text) ?? [];
      if (name === undefined) return [];
      const last = argumentsAt(tokens, index).at(-1)?.at(-1) ?? token;
      return [
        { at: token.start, cut: token.text.length, text: name },
        { at: last.start + last.text.length, cut: 0, text: after },
      ];
    }),
  );
  return splices
    .toSorted((a, b) => a.at - b.at)
    .toReversed()
    .reduce((text, splice) => text.slice(0, splice.at) + splice.text + text.slice(splice.at + splice.cut), template);
}

/** A copy of the chart that renders the same values to the same text each time, and spends no time on making keys. */
export const steadyChartOf = memoize((chart: Chart): Chart => {
  const files = [...chart.files].map(([path, bytes]): [string, Uint8Array] => {
    const text = MAY_RUN.test(path) ? decodeText(bytes) : '';
    const steady = steadyTemplate(text);
    return [path, steady === text ? bytes : Buffer.from(steady)];
  });
  return { ...chart, files: new Map(files), subcharts: chart.subcharts.map(steadyChartOf) };
});
