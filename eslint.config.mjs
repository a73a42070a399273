import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';
import { layers } from './scripts/layers.mjs';

export default defineConfig(
  { ignores: ['dist', '.tools', 'fixtures', 'release'] },
  { extends: [js.configs.recommended, typescript.configs.recommended], languageOptions: { globals: globals.node } },
  { files: ['bin/**', '**/*.cjs'], rules: { '@typescript-eslint/no-require-imports': 'off' } },
  {
    files: ['src/**/*.ts'],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    plugins: { project: { rules: { layers } } },
    rules: {
      'project/layers': 'error',
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-non-null-assertion': 'error',
    },
  },
);
