// Input past a limit is refused in one line, under a cap on the heap and on processor time.
import { mkdirSync, symlinkSync, truncateSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { Header } from 'tar';
import { expect, test } from 'vitest';
import { temporaryChart, temporaryFolder } from '../support/files';
import { deployment } from '../support/objects';
import { HERMES_CHECK, execute } from '../support/programs';

const HEAD = 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n';

async function refusal(operand, cwd) {
  const capped = 'ulimit -t 20; exec node --max-old-space-size=256 "$0" diff "$1" "$1"';
  const { code, stdout, stderr } = await execute('bash', ['-c', capped, HERMES_CHECK, operand], { cwd });
  expect({ code, stdout, lines: stderr.split('\n').length }).toEqual({ code: 2, stdout: '', lines: 2 });
  return stderr;
}

const refusalOf = (name, content) => refusal(name, temporaryFolder({ [name]: content }));

function archive(path, content) {
  const header = new Header({ path, type: 'File', size: content.length });
  header.encode();
  return gzipSync(Buffer.concat([header.block, content, Buffer.alloc(1024 + (-content.length & 511))]), { level: 1 });
}

test('a huge file', async () => {
  const cwd = temporaryFolder({ 'huge.yaml': HEAD });
  truncateSync(`${cwd}/huge.yaml`, 2 ** 30);
  expect(await refusal('huge.yaml', cwd)).toContain('64 MiB');
});

test('a file without end', async () => {
  expect(await refusal('/dev/zero')).toContain('64 MiB');
});

test('deep nesting', async () => {
  expect(await refusalOf('deep.yaml', `${HEAD}data: ${'['.repeat(100_000)}`)).toContain('nesting exceeded');
});

test('aliases that multiply', async () => {
  const levels = Array.from(
    { length: 30 },
    (_, level) => `l${level + 1}: &l${level + 1} [*l${level}, *l${level}, *l${level}]`,
  );
  expect(await refusalOf('laughs.yaml', `${HEAD}l0: &l0 ha\n${levels.join('\n')}`)).toContain('aliases');
});

test('aliases that repeat a long text', async () => {
  expect(await refusalOf('long.yaml', `${HEAD}a: &a ${'x'.repeat(1_000_000)}\nb: [${'*a,'.repeat(10_000)}]`)).toContain(
    'aliases',
  );
});

test.each(['data: &self [*self]', 'data: {"a":&self [*self]}'])('an alias of itself, as in %s', async (line) => {
  expect(await refusalOf('loop.yaml', HEAD + line)).toContain('aliases nest deeper');
});

test('an archive that unpacks to more than a chart may hold', async () => {
  expect(await refusalOf('big.tgz', archive('shop/zeros', Buffer.alloc(110 * 2 ** 20)))).toContain('100 MiB');
});

test('an archive with a path that leaves the chart', async () => {
  expect(await refusalOf('shop.tgz', archive('shop/../../outside', Buffer.from('a')))).toContain('outside the chart');
});

test("a chart's link may lead into its repository, but not out of it or in a circle", async () => {
  const chartWithLink = (target) => {
    const chart = temporaryChart({ '.git/HEAD': '', 'shared/main.yaml': deployment() });
    mkdirSync(`${chart}/templates`);
    symlinkSync(target, `${chart}/templates/main.yaml`);
    return chart;
  };
  const inside = chartWithLink('../shared/main.yaml');
  expect((await execute(HERMES_CHECK, ['diff', inside, inside])).stdout).toContain('1 unchanged');
  expect(await refusal(chartWithLink(`${temporaryFolder({ 'private.yaml': deployment() })}/private.yaml`))).toContain(
    'leads out of the repository',
  );
  expect(await refusal(chartWithLink('..'))).toContain('leads back to its own folder');
});
