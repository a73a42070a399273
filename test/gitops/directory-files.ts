// Files of a directory source, and the names of the objects that we read from each. Real Argo CD is held to the same.
const yaml = (name) => `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n`;
const json = (name) => JSON.stringify({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name } });
const list = (...items) => `apiVersion: v1\nkind: List\nitems: [${items.join(', ')}]\n`;

export const REFUSED = 'refused';

/** By title: the file's name, its text, and the outcome. */
export const DIRECTORY_FILES = {
  'single-quoted keys': ['a.yaml', yaml('a').replace(/(\w+):/g, "'$1':"), ['a']],
  'keys that an anchor brings': ['a.yaml', '<<: {apiVersion: v1, kind: ConfigMap}\nmetadata: {name: a}\n', ['a']],
  'empty documents': ['a.yml', `---\n# none\n---\n${yaml('a')}---\nnull\n--- # next\n${yaml('b')}`, ['a', 'b']],
  'a list': ['a.yaml', list(json('a'), json('b')), ['a', 'b']],
  values: ['values.yaml', 'replicas: 2\ntarget: {apiVersion: apps/v1, kind: Deployment}\n', []],
  'unrelated text that is no YAML': ['notes.yaml', 'a: [\n', []],
  'a file that opts out': ['a.yaml', `# +argocd:skip-file-rendering\n${yaml('a')}---\na: b\n`, []],
  '`Kind:` in a later document': ['a.yaml', `${yaml('a')}---\n${yaml('b').replace('kind', 'Kind')}`, REFUSED],
  '`Kind:` in the first document': ['a.yaml', `${yaml('a').replace('kind', 'Kind')}---\n${yaml('b')}`, REFUSED],
  'a document that is no object': ['a.yaml', `${yaml('a')}---\nreplicas: 2\n`, REFUSED],
  'an empty map': ['a.yaml', `${yaml('a')}---\n{}\n`, REFUSED],
  'values that hold a manifest': ['values.yaml', `extra:\n${yaml('a').replace(/^(?=.)/gm, '  ')}`, REFUSED],
  'a document on the line of its ---': ['a.yaml', `${yaml('a')}--- ${json('b')}\n`, REFUSED],
  'broken YAML': ['a.yaml', `${yaml('a')}data: [\n`, REFUSED],
  'two objects in a JSON file': ['a.json', json('a') + json('b'), REFUSED],
  'an array in a JSON file': ['a.json', `[${json('a')}]`, REFUSED],
  'YAML in a JSON file': ['a.json', yaml('a'), REFUSED],
};

/** Argo CD renders these, and then drops the object or fails to apply it. */
export const MISSPELT_FILES = {
  '`Kind:` alone': ['a.yaml', yaml('a').replace('kind', 'Kind'), REFUSED],
  '`apiversion:`': ['a.yaml', yaml('a').replace('apiVersion', 'apiversion'), REFUSED],
  '`Kind` in a JSON file': ['a.json', json('a').replace('kind', 'Kind'), REFUSED],
  '`Kind` in an item of a list': ['a.yaml', list(json('a'), json('b').replace('kind', 'Kind')), REFUSED],
};
