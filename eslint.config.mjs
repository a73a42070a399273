import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

const IO_MODULES = ['node:fs', 'node:fs/*', 'node:child_process', 'node:http', 'node:https', '**/sources/**'];

export default defineConfig(
  { ignores: ['dist', '.tools', 'fixtures', 'release'] },
  { extends: [js.configs.recommended, typescript.configs.recommended], languageOptions: { globals: globals.node } },
  { files: ['bin/**'], rules: { '@typescript-eslint/no-require-imports': 'off' } },
  {
    files: ['src/**/*.ts'],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-non-null-assertion': 'error',
    },
  },
  {
    files: ['src/{model,yaml,kubernetes,rules,verdict,report}/**/*.ts'],
    rules: {
      'no-restricted-imports': ['error', { patterns: [{ group: IO_MODULES, message: 'This layer is pure.' }] }],
    },
  },
);
