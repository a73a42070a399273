import { describe, expect, it } from 'vitest';
import { commentOut, convert, move, remove, rewritten, set } from './rewriting';

const part = (pattern) => ({ kind: 'part', pattern });

const CASES = {
  'a renamed key keeps its quotes, its spacing and its comments': [
    "# head\n\n# about a\n'a':   1   # one\nb: 2\n",
    [move('a', 'c')],
    "# head\n\n# about a\n'c':   1   # one\nb: 2\n",
  ],
  'a subtree moves with its comments into a map that is there': [
    'server:\n  # the config\n  config:\n    url: "x" # here\n    # off: 1\n  replicas: 2\n\nconfigs:\n  params: {}\n',
    [move('server.config', 'configs.cm')],
    'server:\n  replicas: 2\n\nconfigs:\n  params: {}\n  # the config\n  cm:\n    url: "x" # here\n    # off: 1\n',
  ],
  'a new map stands where the emptied one stood, under its comments': [
    'x: 1\n# about old\nold: # inline\n    a: 1\n    b: 2\nz: 1\n',
    [move('old.a', 'next.a'), move('old.b', 'next.deep.b')],
    'x: 1\n# about old\n# inline\nnext:\n    a: 1\n    deep:\n        b: 2\nz: 1\n',
  ],
  'a new level': [
    'x: 1\n# about\nservice:\n  port: 80\n  script: |\n    a\n\n      b\n',
    [move('service', 'service.main'), set('service.main.enabled', true)],
    'x: 1\n# about\nservice:\n  main:\n    port: 80\n    script: |\n      a\n\n        b\n    enabled: true\n',
  ],
  'a swap': ['a: 1 # A\nb: 2 # B\n', [move('a', 'b'), move('b', 'a')], 'a: 2 # B\nb: 1 # A\n'],
  'a split': [
    "image: 'shop:1.10' # pinned\nz: 1\n",
    [convert('image', 'image.repository', part('(.*):')), convert('image', 'image.tag', part(':(.*)'))],
    "image:\n  repository: 'shop' # pinned\n  tag: '1.10'\nz: 1\n",
  ],
  'a type changed in place': ['a: 80 # port\n', [convert('a', 'a', { kind: 'string' })], 'a: "80" # port\n'],
  'a list that becomes a map': [
    'env:\n  # first\n  - name: A\n    value: "${A}" # a\n  - name: B\n    value: b\n',
    [move('env.0.value', 'env.A'), remove('env.0.name'), move('env.1.value', 'env.B'), remove('env.1.name')],
    '# first\nenv:\n  A: "${A}" # a\n  B: b\n',
  ],
  'a map that becomes a list': [
    'env:\n  # first\n  A: a # a\n  B: b\n',
    [set('env.0.name', 'A'), move('env.A', 'env.0.value'), set('env.1.name', 'B'), move('env.B', 'env.1.value')],
    'env:\n  - name: A\n    # first\n    value: a # a\n  - name: B\n    value: b\n',
  ],
  "the key on a dash's line": [
    'hosts:\n- name: a\n  # paths\n  paths: [/]\n-   name: b\n    tls: true\n',
    [remove('hosts.0.name'), move('hosts.1.name', 'hosts.1.host')],
    'hosts:\n# paths\n- paths: [/]\n-   host: b\n    tls: true\n',
  ],
  'a refused key stays as a comment': [
    'a:\n  old:\n    x: 1 # one\n  b: 2\n',
    [commentOut('a.old')],
    'a:\n  # hermes-check took out a.old: refused\n  # old:\n  #   x: 1 # one\n  b: 2\n',
  ],
  'the last key as a comment': [
    'a:\n  old: 1\n',
    [commentOut('a.old')],
    '# hermes-check took out a: refused\n# a:\n#   old: 1\n',
  ],
  'braces stay braces': [
    'a: { x: 1, z: [1,  2] } # c\nb: {}\n',
    [move('a.x', 'a.w.x'), set('b.k', 'v')],
    'a: { w: {x: 1}, z: [1,  2] } # c\nb:\n  k: v\n',
  ],
  'a refused key between braces': [
    'a: { x: 1, z: 2 }\n',
    [commentOut('a.x')],
    '# hermes-check took out a.x: refused\n# x: 1\na: { z: 2 }\n',
  ],
  'JSON stays JSON': [
    '{\n  "a": {\n    "x": 1\n  },\n  "b": "t"\n}',
    [move('a', 'n.a'), set('n.k', 'v')],
    '{\n  "n": {\n    "a": {\n      "x": 1\n    },\n    "k": "v"\n  },\n  "b": "t"\n}',
  ],
  'an anchor moves with its key': [
    'a: &r\n  cpu: 1\nb: *r\nc:\n  <<: *r\n  d: 1\n',
    [move('a', 'm.a'), move('c.d', 'c.e')],
    'm:\n  a: &r\n    cpu: 1\nb: *r\nc:\n  <<: *r\n  e: 1\n',
  ],
  'an alias stays where it changes like its anchor': [
    'a: &r\n  x: 1\nb: *r\n',
    [move('a.x', 'a.z'), move('b.x', 'b.z')],
    'a: &r\n  z: 1\nb: *r\n',
  ],
  'an alias is written out where it must not follow its anchor': [
    'a: &r\n  x: 1\nb: *r\n',
    [move('a.x', 'a.z')],
    'a: &r\n  z: 1\nb:\n  x: 1\n',
  ],
  'a key that a merge brings': [
    'a: &r\n  x: 1\n  k: 2\nb:\n  <<: *r\n',
    [move('b.x', 'b.z')],
    'a: &r\n  x: 1\n  k: 2\nb:\n  k: 2\n  z: 1\n',
  ],
  'CRLF, and no last line break': ['a: 1\r\nb: 2', [move('b', 'c.d')], 'a: 1\r\nc:\r\n  d: 2'],
  'a copy': ['a: 1 # one\n', [move('a', 'b', { keep: true })], 'a: 1 # one\nb: 1\n'],
  'other documents': ['---\na: 1\n---\na: 2\n', [move('a', 'b')], '---\nb: 1\n---\na: 2\n'],
};

describe('the text after edits', () => {
  it.each(Object.entries(CASES))('%s', (_, [before, edits, after]) => {
    expect(rewritten(before, ...edits)).toBe(after);
  });
});
