// Generates two versions of a chart that differ in the shapes of their values, and print the same from fitting ones.
import { dump } from 'js-yaml';
import { mergeValues } from '../../../src/model/values';
import { temporaryChart } from '../../support/files';

const WORDS = (
  'amber basil cedar delta ember fjord grove heron ivory jade kelp lotus maple nectar onyx pearl quartz raven sage ' +
  'tulip umber velvet willow yarrow zinc acorn birch coral dune elm fern garnet hazel iris juniper larch moss nutmeg ' +
  'olive poppy reed spruce thyme violet walnut aspen brook clover daisy finch ginger holly lark mint oak pine rowan slate'
).split(' ');

const line = (field, expression) => `  ${field}: {{ ${expression} | quote }}\n`;

/**
 * Each takes fresh words, and gives the user's values and, for each version, its defaults and its lines of a ConfigMap.
 * Old and new names have nothing in common unless the shape keeps them.
 */
export const SHAPES = {
  'a key renamed': ([a, b, field, text]) => ({
    user: { [a]: text },
    old: [{ [a]: 'plain' }, line(field, `.Values.${a}`)],
    next: [{ [b]: 'plain' }, line(field, `.Values.${b}`)],
  }),
  'a subtree moved': ([a, b, c, x, y]) => ({
    user: { [a]: { [x]: `my-${x}`, [y]: 7 } },
    old: [{ [a]: { [x]: 'plain', [y]: 1 } }, line(x, `.Values.${a}.${x}`) + line(y, `.Values.${a}.${y}`)],
    next: [
      { [b]: { [c]: { [x]: 'plain', [y]: 1 } } },
      `{{- with .Values.${b}.${c} }}\n${line(x, `.${x}`)}${line(y, `.${y}`)}{{- end }}\n`,
    ],
  }),
  'a list that becomes a map': ([a, x, y]) => ({
    user: { [a]: [x, y].map((name) => ({ name, value: `my-${name}` })) },
    old: [{ [a]: [] }, `{{- range .Values.${a} }}\n${line('{{ .name }}', '.value')}{{- end }}\n`],
    next: [{ [a]: {} }, `{{- range $name, $value := .Values.${a} }}\n${line('{{ $name }}', '$value')}{{- end }}\n`],
  }),
  'a map that becomes a list': ([a, x, y]) => ({
    user: { [a]: { [x]: `my-${x}`, [y]: `my-${y}` } },
    old: [{ [a]: {} }, `{{- range $name, $value := .Values.${a} }}\n${line('{{ $name }}', '$value')}{{- end }}\n`],
    next: [{ [a]: [] }, `{{- range .Values.${a} }}\n${line('{{ .name }}', '.value')}{{- end }}\n`],
  }),
  'a scalar that becomes a map': ([a, x, y, field]) => ({
    user: { [a]: `my-${a}` },
    old: [{ [a]: 'plain' }, line(field, `.Values.${a}`)],
    next: [{ [a]: { [y]: 'other', [x]: 'plain' } }, line(field, `.Values.${a}.${x}`)],
  }),
  'a scalar split': ([a, x, y, z, field]) => ({
    user: { [a]: `registry.example/team/${a}:1.2.3` },
    old: [{ [a]: 'hub.example/shop:1' }, line(field, `.Values.${a}`)],
    next: [
      { [a]: { [x]: 'hub.example', [y]: 'shop', [z]: 'one' } },
      line(field, `printf "%s/%s:%s" .Values.${a}.${x} .Values.${a}.${y} .Values.${a}.${z}`),
    ],
  }),
  'scalars joined': ([a, b, x, y, field]) => ({
    user: { [a]: { [x]: `${a}.example`, [y]: 5433 } },
    old: [{ [a]: { [x]: 'localhost', [y]: 80 } }, line(field, `printf "%s:%v" .Values.${a}.${x} .Values.${a}.${y}`)],
    next: [{ [b]: 'localhost:80' }, line(field, `.Values.${b}`)],
  }),
  'a type changed': ([a, field]) => ({
    user: { [a]: 8443 },
    old: [{ [a]: 80 }, line(field, `.Values.${a}`)],
    next: [{ [a]: '80' }, line(field, `trim .Values.${a}`)],
  }),
  'a switch inverted': ([a, b, field]) => ({
    user: { [a]: true },
    old: [{ [a]: false }, `{{- if .Values.${a} }}\n  ${field}: present\n{{- end }}\n`],
    next: [{ [b]: true }, `{{- if not .Values.${b} }}\n  ${field}: present\n{{- end }}\n`],
  }),
  'a new switch that the key needs': ([a, b, x, field]) => ({
    user: { [a]: `my-${a}` },
    old: [{ [a]: '' }, `{{- with .Values.${a} }}\n${line(field, '.')}{{- end }}\n`],
    next: [
      { [b]: { enabled: false, [x]: '' } },
      `{{- if .Values.${b}.enabled }}\n${line(field, `.Values.${b}.${x}`)}{{- end }}\n`,
    ],
  }),
  'a new level of naming': ([a, x, y]) => ({
    user: { [a]: { [x]: `my-${x}`, [y]: `my-${y}` } },
    old: [{ [a]: { [x]: 'plain', [y]: 'plain' } }, line(x, `.Values.${a}.${x}`) + line(y, `.Values.${a}.${y}`)],
    next: [
      { [a]: { main: { [x]: 'plain', [y]: 'plain' } } },
      `{{- range .Values.${a} }}\n${line(x, `.${x}`)}${line(y, `.${y}`)}{{- end }}\n`,
    ],
  }),
  'a subchart aliased': ([a, b, x]) => ({
    user: { [a]: { [x]: `my-${x}` } },
    old: [{}, ''],
    next: [{}, ''],
    subchart: { name: a, alias: b, key: x },
  }),
  'a key that a strict schema refuses': ([a, b, x, field]) => ({
    user: { [a]: { [b]: `my-${b}` } },
    old: [{ [a]: { [b]: 'plain' } }, line(field, `.Values.${a}.${b}`)],
    next: [{ [a]: { [x]: 'plain' } }, line(field, `.Values.${a}.${x}`)],
    schema: { [a]: { type: 'object', additionalProperties: false, properties: { [x]: { type: 'string' } } } },
  }),
};

const unchanged = ([a, field]) => {
  const version = [{ [a]: 'plain' }, line(field, `.Values.${a}`)];
  return { user: { [a]: `my-${a}` }, old: version, next: version, isKept: true };
};

/** `shuffled` orders a list at random. `kept` are the parts of the values file that no fix has a reason to touch. */
export function reshapedChart(shapes, shuffled) {
  const words = shuffled(WORDS);
  const parts = shuffled([...shapes.map((name) => SHAPES[name]), unchanged, unchanged]).map((make) =>
    make(words.splice(0, 5)),
  );
  const blocks = parts.map(({ user, isKept }) =>
    isKept ? `# Why it is so.\n${dump(user).trimEnd()}   # aligned\n` : dump(user),
  );
  return {
    old: chartOf(parts, 'old'),
    next: chartOf(parts, 'next'),
    values: blocks.join('\n'),
    kept: blocks.filter((_, index) => parts[index].isKept),
  };
}

function chartOf(parts, side) {
  const configMap = (name, lines) =>
    `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\ndata:\n  fixed: text\n${lines}`;
  const subcharts = parts.flatMap(({ subchart }) => subchart ?? []);
  const dependencies = subcharts.map(({ name, alias }) => ({
    name,
    version: '1.0.0',
    ...(side === 'next' && { alias }),
  }));
  const properties = Object.assign({}, ...parts.map(({ schema }) => schema));
  return temporaryChart({
    'Chart.yaml': { apiVersion: 'v2', name: 'shop', version: side === 'old' ? '1.0.0' : '2.0.0', dependencies },
    'values.yaml': dump(parts.map((part) => part[side][0]).reduce(mergeValues)),
    'templates/main.yaml': configMap('shop', parts.map((part) => part[side][1]).join('')),
    ...(side === 'next' &&
      Object.keys(properties).length > 0 && { 'values.schema.json': { type: 'object', properties } }),
    ...Object.fromEntries(
      subcharts.flatMap(({ name, key }) => [
        [`charts/${name}/Chart.yaml`, { apiVersion: 'v2', name, version: '1.0.0' }],
        [`charts/${name}/values.yaml`, { [key]: 'plain' }],
        [`charts/${name}/templates/main.yaml`, configMap(name, line(key, `.Values.${key}`))],
      ]),
    ),
  });
}
