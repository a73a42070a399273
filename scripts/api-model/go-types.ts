// The stable API types of one tag of kubernetes/api, read from its Go source.
import { execFileSync } from 'node:child_process';

const STABLE_TYPES = /^(\w+)\/(v\d+)\/(?:types|\w+_types)\.go$/;
const STRUCT = /^type (\w+) struct ?\{(?:\}|\n([^]*?)^\})/gm;
const NAMED_TYPE = /^type (\w+) (?:= )?(?!struct|interface)(\S+)/gm;
const FIELD = /((?:^\s*\/\/.*\n)*)^\s*(?:(\w+)\s+)?(\S+)\s+`(.*json:"(\w*)[^`]*)`/gm;

/** Go's own types, and those of apimachinery that have a spelling of their own in JSON. */
const KNOWN_TYPES = {
  ...{ string: 'string', bool: 'boolean', int32: 'int32', int64: 'int64', '[]byte': 'bytes', UID: 'string' },
  ...{ Quantity: 'quantity', IntOrString: 'intOrString', Time: 'time', MicroTime: 'time' },
  ...{ RawExtension: 'any', Duration: 'string', ConditionStatus: 'string', NodeName: 'string', StatusReason: 'string' },
};

/** `fields` by definition, in the form of the generated schemas, and the `apis` that have a client. */
export function readGoTypes(repo, tag) {
  const git = (...args) => execFileSync('git', ['-C', repo, ...args], { encoding: 'utf8', maxBuffer: 1 << 26 });
  const files = git('ls-tree', '-r', '--name-only', tag)
    .split('\n')
    .flatMap((path) => {
      const [, group, version] = STABLE_TYPES.exec(path) ?? [];
      if (!group) return [];
      const groupName = /GroupName = "(.*)"/.exec(git('show', `${tag}:${group}/${version}/register.go`))[1];
      const apiVersion = [groupName, version].filter(Boolean).join('/');
      return { prefix: prefixOf(group, version), apiVersion, text: git('show', `${tag}:${path}`) };
    });
  const declared = (pattern) =>
    new Map(
      files.flatMap((file) =>
        [...file.text.matchAll(pattern)].map(([, name, body = '']) => [`${file.prefix}.${name}`, { file, body }]),
      ),
    );
  const types = { structs: declared(STRUCT), named: declared(NAMED_TYPE) };
  return {
    fields: new Map([...types.structs.keys()].map((name) => [name, fieldsOf(name, types)])),
    apis: files.flatMap(apisIn),
  };
}

function prefixOf(group, version) {
  return version === 'v1' ? group : `${group}.${version}`;
}

function apisIn({ text, apiVersion, prefix }) {
  return [...text.matchAll(/^\/\/ \+genclient\n([^]*?)^type (\w+) struct/gm)]
    .filter(([, markers]) => !markers.includes('+genclient:noVerbs'))
    .map(([, markers, kind]) => ({
      apiVersion,
      kind,
      plural: kind.toLowerCase().replace(/s$/, 'se').replace(/y$/, 'ie') + 's',
      namespaced: !markers.includes('+genclient:nonNamespaced'),
      definition: `${prefix}.${kind}`,
    }));
}

function fieldsOf(definition, types) {
  const { file, body } = types.structs.get(definition);
  return [...body.matchAll(FIELD)].flatMap(([, comments, , goType, tags, name]) => {
    const type = typeOf(goType, file, types);
    if (type === 'meta.TypeMeta') return ['apiVersion', 'kind'].map((each) => ({ name: each, type: 'string' }));
    if (!name) return tags.includes('json:"-"') ? [] : fieldsOf(type, types);
    const isPlain = !/^(?:\*|\[\]|map)/.test(goType) && (type.includes('.') || !tags.includes('omitempty'));
    return { name, type, ...mergeFacts(type, comments, tags), plain: isPlain || undefined };
  });
}

function typeOf(goType, file, types) {
  const bare = goType.replace(/^\*/, '');
  if (KNOWN_TYPES[bare]) return KNOWN_TYPES[bare];
  if (bare.startsWith('[]')) return `[]${typeOf(bare.slice(2), file, types)}`;
  if (bare.startsWith('map[')) return `{}${typeOf(bare.slice(bare.indexOf(']') + 1), file, types)}`;

  const [name, alias] = bare.split('.').reverse();
  if (alias && KNOWN_TYPES[name]) return KNOWN_TYPES[name];
  const imported =
    alias && new RegExp(`(?:\\b${alias} "[^"]*/(\\w+)/(v\\w+)|"[^"]*/(\\w+)/(${alias}))"`).exec(file.text);
  const definition = `${imported ? prefixOf(...imported.slice(1).filter(Boolean)) : file.prefix}.${name}`;
  const named = types.named.get(definition);
  return named ? typeOf(named.body, named.file, types) : definition;
}

function mergeFacts(type, comments, tags) {
  const [strategy, mergeKey] = ['patchStrategy', 'patchMergeKey'].map(
    (tag) => new RegExp(`${tag}:"(.*?)"`).exec(tags)?.[1],
  );
  const listType = type.startsWith('[]') && /\+listType=(\w+)/.exec(comments)?.[1];
  const mapKeys = [...comments.matchAll(/\+listMapKey=(\w+)/g)].map(([, key]) => key);
  return { strategy, mergeKey, keys: { map: mapKeys, set: [] }[listType] };
}
