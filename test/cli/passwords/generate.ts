const LETTERS = [...'bcdfghjkmnpqrstvwxzBCDFGHJKMNPQRSTVWXZ'];
const DIGITS = [...'123456789'];
const SIGNS = [...'*&!|>%@`\'"#,[]{}?:-\\$=~/ ', ': ', ' #', '!!', '{{ ', '{{ .', ' }}', '--- ', 'é'];

/** A password, and the `pieces` of it that no output may hold in either case. Each run of letters is one. */
export function passwordOf(random, shape) {
  const run = (alphabet, length) => Array.from({ length }, () => random.pick(alphabet)).join('');
  if (shape === 'digits') {
    const text = run(DIGITS, 8 + random.below(6));
    // Without the first digit, it is found in 4.8291736e+07 too.
    return { text, value: Number(text), pieces: [text.slice(1, 8), btoa(text).slice(0, 8)] };
  }
  const words = Array.from({ length: 3 }, () => run(LETTERS, 3) + run(DIGITS, 1) + run(LETTERS, 3));
  const [first, second, third] = words;
  const text = {
    'a sign first': () => `${random.pick(SIGNS)}${first}${random.pick(SIGNS)}${second}`,
    'an alias': () => `*${first}`,
    'an apostrophe': () => `${first}'${second}${random.pick(SIGNS)}${third}`,
    'several lines': () => `${first}\n${second}${random.pick(SIGNS)}${third}\n`,
  }[shape]();
  return { text, value: text, pieces: [...words, Buffer.from(text).toString('base64').slice(0, 8)] };
}

export const SHAPES = ['a sign first', 'an alias', 'an apostrophe', 'several lines', 'digits'];
