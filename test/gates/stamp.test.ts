import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { gapsInStamp } from '../../src/gates/flux/stamp';
import { temporaryFolder } from '../support/files';

const TEXT = 'host: ${DOMAIN}\n';

/** The files among `used` that the stamp lacks. It is mounted as the kubelet does it. */
function lacking(used, entries, generator = undefined) {
  const repo = Object.fromEntries(['app/a.yaml', 'app/b.yaml', 'staging/a.yaml'].map((file) => [file, TEXT]));
  const root = temporaryFolder({
    ...repo,
    'gate/kustomization.yaml': { configMapGenerator: generator && [generator] },
  });
  const mount = temporaryFolder(
    Object.fromEntries(Object.entries(entries).map(([key, text]) => [`..2026/${key}`, text])),
  );
  symlinkSync('..2026', join(mount, '..data'));
  for (const key of Object.keys(entries)) symlinkSync(`..data/${key}`, join(mount, key));
  const gaps = gapsInStamp({ mount, root, awaited: [join(root, 'app'), join(root, 'gate')] }, used);
  expect(gaps.filter(({ limit }) => limit)).toEqual([]);
  return gaps.flatMap(({ what }) => what.match(/\S+\.yaml/g));
}

describe.each([
  ["the gate's generator", { files: ['../app/a.yaml'] }],
  ['content', undefined],
])('by %s', (_, generator) => {
  test('a stamped file is there, and a copy of it is not', () => {
    expect(lacking(['app/a.yaml'], { 'a.yaml': TEXT }, generator)).toEqual([]);
    expect(lacking(['app/b.yaml', 'app/a.yaml'], { 'a.yaml': TEXT }, generator)).toEqual(['app/b.yaml']);
  });
});

test("another app's like file does not stand in", () => {
  expect(lacking(['app/a.yaml'], { 'a.yaml': TEXT }, { files: ['../staging/a.yaml'] })).toEqual(['app/a.yaml']);
});

test('a stamp holds under another key, and after Flux has substituted variables in it', () => {
  expect(lacking(['app/a.yaml'], { other: 'host: example.com\n' }, { files: ['other=../app/a.yaml'] })).toEqual([]);
});

test('a stamp whose name has no hash holds nothing', () => {
  const generator = { files: ['../app/a.yaml'], options: { disableNameSuffixHash: true } };
  expect(lacking(['app/a.yaml'], { 'a.yaml': TEXT }, generator)).toEqual(['app/a.yaml']);
});
