// The lint rule that keeps the imports of src/ going one way. docs/architecture.md says what each layer is for.
import { dirname, relative, resolve, sep } from 'node:path';

/** Lowest first. A folder imports only from those before it. */
const LAYERS = [
  'util',
  'model',
  'yaml',
  'kubernetes',
  'declarations',
  'deprecations',
  'values',
  'policy',
  'analysis',
  'rules',
  'verdict',
  'report',
  'sources',
  'gather',
  'gitops',
  'check',
  'fix',
  'audit',
  'gates',
  'migrate',
  'cli',
  'index.ts',
];

const EDGE = ['sources', 'cli'];
const IO_MODULE = /^(?:node:)?(?:fs|child_process|https?)(?:\/|$)/;
const SOURCE = resolve(import.meta.dirname, '../src');

function stepsTo(path) {
  return relative(SOURCE, path).split(sep);
}

/** What is wrong with importing `specifier` in `file`, if anything is. */
function faultOf(file, specifier) {
  const [layer, ...below] = stepsTo(file);
  if (!LAYERS.includes(layer)) return `src/${layer} is no layer; add it to scripts/layers.mjs`;
  if (IO_MODULE.test(specifier) && !EDGE.includes(layer)) return `only sources/ and cli/ may import ${specifier}`;
  if (!specifier.startsWith('.')) return undefined;

  const [imported, family] = stepsTo(resolve(dirname(file), specifier));
  if (LAYERS.indexOf(imported) > LAYERS.indexOf(layer))
    return `${layer}/ lies below ${imported}/, and may not import it`;
  const isInRuleFolder = layer === 'rules' && below.length > 1;
  const isShared = family === 'rule' || family === 'run';
  if (isInRuleFolder && imported === 'rules' && family !== below[0] && !isShared)
    return 'one folder of rules may not import another; move what they share to analysis/';
  return undefined;
}

export const layers = {
  meta: { type: 'problem', schema: [] },
  create(context) {
    const check = ({ source }) => {
      const message = typeof source?.value === 'string' && faultOf(context.filename, source.value);
      if (message) context.report({ node: source, message });
    };
    return {
      ImportDeclaration: check,
      ImportExpression: check,
      ExportNamedDeclaration: check,
      ExportAllDeclaration: check,
    };
  },
};
