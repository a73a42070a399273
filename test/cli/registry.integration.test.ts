import { describe, expect, test } from 'vitest';
import { temporaryFolder } from '../support/files';
import { hermesCheck } from '../support/programs';

const HEAD = 'registryVersion: 1\nproject: shop\ndeprecations:\n';

describe('the commands', () => {
  const cwd = temporaryFolder({
    'good.yaml': `${HEAD}  - { surface: flag, name: [--a, --b], removedIn: 2.0.0 }\n`,
    'bad.yaml': `${HEAD}  - { surface: flag }\n`,
  });

  test('registry validate', async () => {
    expect(await hermesCheck(['registry', 'validate', 'good.yaml'], { cwd })).toMatchObject({
      code: 0,
      stdout: 'good.yaml: valid, 2 entries\n',
    });
    const { code, stderr } = await hermesCheck(['registry', 'validate', 'bad.yaml'], { cwd });
    expect([code, stderr]).toEqual([2, 'hermes-check: bad.yaml:4: deprecations[0] needs the key name\n']);
  });

  test('registry list', async () => {
    const { stdout } = await hermesCheck(['registry', 'list', 'hermes', 'shop', '--registry', 'good.yaml'], { cwd });
    expect(stdout).toMatch(/field +spec.runtime +0.1.19 +from 0.3.0, 2027-01-01 +- +HermesInstance/);
    expect(stdout).toMatch(/flag +--b +- +2.0.0/);
    expect(stdout).not.toContain('Flux');
  });

  test('explain', async () => {
    expect((await hermesCheck(['explain', 'removed-api'])).stdout).toMatch(
      /^removed-api: An API[^]*\nExample\n[^]*\nRemedy\n/,
    );
    expect((await hermesCheck(['explain'])).stdout).toMatch(/^api-too-new +rejected +An API/m);
    const { code, stderr } = await hermesCheck(['explain', 'removed-apis']);
    expect([code, stderr]).toEqual([2, expect.stringContaining('did you mean "removed-api"')]);
  });
});
