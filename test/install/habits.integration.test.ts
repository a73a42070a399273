import { readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { generatedFiles } from '../../scripts/generated-files';
import { suggest, visibleCommands } from '../../src/cli/completion/suggest';
import { createProgram } from '../../src/cli/program';
import { temporaryFolder } from '../support/files';
import { ROOT, hermesCheck, succeed } from '../support/programs';

/** Each command that does something, by the words that name it. */
function leavesOf(command, words = []) {
  const below = visibleCommands(command);
  return below.length === 0
    ? [[words.join(' '), command]]
    : below.flatMap((each) => leavesOf(each, [...words, each.name()]));
}

const COMMANDS = leavesOf(createProgram()).filter(([name]) => name !== 'version');

test.each(Object.entries(generatedFiles()))('%s is up to date; `npm run docs` writes it', (file, text) => {
  expect(readFileSync(join(ROOT, file), 'utf8')).toBe(text);
});

test.each(COMMANDS)('the help of `%s` has an example of it', (name, command) => {
  let help = '';
  command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
  expect(help.split(/^Examples?:$/m)[1] ?? 'no example').toContain(
    name === 'upgrade' ? 'hermes-check ' : `hermes-check ${name}`,
  );
});

test.each([
  [['diff', 'a', 'b', '--old-valeus', 'x'], '--old-values'],
  [['shop', './chart', '--reuse-value'], '--reuse-values'],
  [['audit', '--ofline'], '--offline'],
  [['diff', 'a', 'b', '-o', 'sarrif'], 'sarif'],
])('%j gets a suggestion, in one line', async (args, meant) => {
  const { code, stderr } = await hermesCheck(args);
  expect(code).toBe(2);
  expect(stderr).toMatch(new RegExp(`^hermes-check: .*did you mean \\W?${meant}.*\n$`, 'i'));
});

test.each([
  ['di', ['diff']],
  ['registry val', ['validate']],
  ['audit --ba', ['--base', '--baseline']],
  ['shop ./chart --reuse', ['--reuse-values']],
  ['audit --to m', ['minor']],
  ['diff a b -o git', ['github', 'gitlab']],
  ['diff --engine=fl', ['--engine=flux']],
  ['explain immutable-field-ch', ['immutable-field-changed']],
  ['completion ', ['bash', 'zsh', 'fish']],
  ['diff -f ', []],
  ['shop ', []],
])('`%s` completes to %j', (line, expected) => {
  expect(suggest(createProgram(), line.split(' '))).toEqual(expected);
});

describe('the completion script', () => {
  const inShell = (shell, script, ...args) =>
    succeed(shell, ['-c', script, ...args], {
      cwd: temporaryFolder({ 'values.yaml': '' }),
      env: { PATH: join(ROOT, 'bin') + delimiter + process.env.PATH, HOME: temporaryFolder() },
    });

  test('works in bash', async () => {
    const script = `source <(hermes-check completion bash)
      for COMP_LINE; do COMP_POINT=\${#COMP_LINE}; _hermes_check; echo "\${COMPREPLY[*]}"; done`;
    const lines = ['audit --to ', 'diff --engine=fl', 'diff -f val'].map((line) => `hermes-check ${line}`);
    expect(await inShell('bash', script, 'bash', ...lines)).toBe('patch minor latest\nflux\n\n');
  });

  test('works in fish', async () => {
    const script = 'hermes-check completion fish | source; for line in $argv; complete --do-complete $line; end';
    expect(await inShell('fish', script, 'hermes-check audit --to m', 'hermes-check diff -f val')).toBe(
      'minor\nvalues.yaml\n',
    );
  });

  test('works in zsh', async () => {
    // Completion runs only in an interactive shell, so one is driven through a pseudo-terminal.
    const script = `zmodload zsh/zpty; zpty shell zsh -f --emacs
      zpty -w shell 'autoload compinit; compinit -u; source <(hermes-check completion zsh); echo READY$?'
      zpty -r shell output '*READY0*'
      for line; do zpty -w shell "$line"$'\\t\\x01echo TYPED$?: '; zpty -r shell output '*TYPED0: *'$'\\n'; print -r -- \${output##*TYPED0: }; done
      zpty -d shell`;
    const typed = await inShell('zsh', script, 'zsh', 'hermes-check audit --to m', 'hermes-check diff -f val');
    expect(typed.match(/hermes-check[^\r\n]*/g)).toEqual([
      'hermes-check audit --to minor',
      'hermes-check diff -f values.yaml',
    ]);
  });
});
