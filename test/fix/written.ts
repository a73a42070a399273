// Generated values, and the many ways in which people write them.
const SCALARS = [
  'plain',
  'two words',
  '"1.10"',
  "'it''s'",
  '"a: #b"',
  '${NAME}',
  'shop.example.com:8',
  '0x10',
  '80',
  'yes',
  'false',
  '~',
  '{}',
  '[ ]',
  'é✓',
];

/** Every key is unique, so that each line can be told from the others. */
export function writtenValues(random) {
  const step = random.pick([2, 2, 4]);
  const anchors = [];
  let count = 0;
  const comment = () => `# note ${count++}.`;
  const trailing = () => (random.chance(0.2) ? `${random.pick([' ', '   '])}${comment()}` : '');
  const keyOf = (name) => random.pick([name, name, name, `"${name}"`, `'${name}'`]);

  function flow(depth) {
    if (depth === 0 || random.chance(0.4)) return random.pick(SCALARS.filter((text) => !text.includes('$')));
    const items = Array.from({ length: 1 + random.below(3) }, () => flow(depth - 1));
    if (random.chance(0.3)) return `[${items.join(random.pick([', ', ',']))}]`;
    const pad = random.pick(['', ' ']);
    return `{${pad}${items.map((item) => `${keyOf(`k${count++}`)}: ${item}`).join(', ')}${pad}}`;
  }

  function value(column, depth) {
    const margin = ' '.repeat(column + step);
    const kind = random.pick([
      'scalar',
      'scalar',
      'text',
      'flow',
      'alias',
      ...(depth > 0 ? ['map', 'map', 'map', 'list'] : []),
    ]);
    if (kind === 'text')
      return ` ${random.pick(['|', '|-', '>-'])}${trailing()}\n${margin}one ${count++}\n\n${margin}  # two\n`;
    if (kind === 'flow') return ` ${flow(2)}${trailing()}\n`;
    if (kind === 'alias' && anchors.length > 0) return ` *${random.pick(anchors)}${trailing()}\n`;
    if (kind === 'list') {
      const dash = column + random.pick([0, step]);
      const item = () =>
        `${random.chance(0.2) ? `${' '.repeat(dash)}${comment()}\n` : ''}${' '.repeat(dash)}- ` +
        (random.chance(0.5)
          ? `name: n${count++}${trailing()}\n${map(dash + 2, depth - 1)}`
          : `i${count++}${trailing()}\n`);
      return `${trailing()}\n${Array.from({ length: 1 + random.below(3) }, item).join('')}`;
    }
    if (kind !== 'map') return `${random.pick([' ', ' ', '   '])}${random.pick(SCALARS)}${trailing()}\n`;
    const anchor = random.chance(0.15) && `a${count++}`;
    const merge = anchors.length > 0 && random.chance(0.15) ? `${margin}<<: *${random.pick(anchors)}\n` : '';
    const text = `${anchor ? ` &${anchor}` : ''}${trailing()}\n${merge}${map(column + step, depth - 1)}`;
    if (anchor) anchors.push(anchor);
    return text + (random.chance(0.1) ? `${margin}${comment()}\n` : '');
  }

  function map(column, depth, size = 1 + random.below(3)) {
    const margin = ' '.repeat(column);
    const entry = () =>
      (random.chance(0.15) ? '\n' : '') +
      (random.chance(0.2) ? `${margin}${comment()}\n` : '') +
      `${margin}${keyOf(`k${count++}`)}:${value(column, depth)}`;
    return Array.from({ length: size }, entry).join('');
  }

  const text =
    random.pick(['', '', '---\n', '# head\n\n']) + map(0, 3, 4 + random.below(3)) + random.pick(['', '\n# end\n']);
  return random.chance(0.2) ? text.replaceAll('\n', '\r\n') : text;
}
