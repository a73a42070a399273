import type { Json } from '../util/json';

const DECIMAL_EXPONENTS = new Map(
  Object.entries({ n: -9, u: -6, m: -3, '': 0, k: 3, M: 6, G: 9, T: 12, P: 15, E: 18 }),
);
const BINARY_SUFFIXES = ['', 'Ki', 'Mi', 'Gi', 'Ti', 'Pi', 'Ei'];
const QUANTITY = /^([-+]?)(\d*)(?:\.(\d*))?(?:([KMGTPE]i)|[eE]([-+]?\d{1,3})|([numkMGTPE]?))$/;

/** In thousandths, rounded up as the server rounds resources. Undefined for what is no quantity. */
export function parseQuantity(value: Json | undefined): bigint | undefined {
  if (typeof value !== 'string' && typeof value !== 'number') return undefined;
  const match = value === '' ? null : QUANTITY.exec(String(value).trim());
  if (!match) return undefined;
  const [, sign, whole = '', fraction = '', binary = '', exponent, decimal = ''] = match;
  const digits = BigInt(whole + fraction) * 1024n ** BigInt(BINARY_SUFFIXES.indexOf(binary));
  const power = Number(exponent ?? DECIMAL_EXPONENTS.get(decimal)) + 3 - fraction.length;
  const scale = 10n ** BigInt(Math.abs(power));
  const thousandths = power >= 0 ? digits * scale : (digits + scale - 1n) / scale;
  return sign === '-' ? -thousandths : thousandths;
}

/** The shortest spelling, so that equal quantities are equal text. */
export function formatQuantity(thousandths: bigint): string {
  const units: [string, bigint][] = [
    ...BINARY_SUFFIXES.map((suffix, power): [string, bigint] => [suffix, 1000n * 1024n ** BigInt(power)]),
    ...['m', '', 'k', 'M', 'G', 'T', 'P'].map((suffix, power): [string, bigint] => [suffix, 1000n ** BigInt(power)]),
  ];
  return units
    .filter(([, size]) => thousandths % size === 0n)
    .map(([suffix, size]) => `${thousandths / size}${suffix}`)
    .reduce((shortest, text) => (text.length < shortest.length ? text : shortest));
}
