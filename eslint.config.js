import js from '@eslint/js';
import nx from '@nx/eslint-plugin';
import { defineConfig } from 'eslint/config';
import ts from 'typescript-eslint';

const tests = ['**/*.test.ts', '**/test/**/*.ts'];

// Each project has one tag. No rule lets anything depend on an app.
const boundaries = (libsForApps) => ({
  '@nx/enforce-module-boundaries': [
    'error',
    {
      allow: ['@waypost/schema/*'],
      depConstraints: [
        { sourceTag: 'app', onlyDependOnLibsWithTags: libsForApps },
        { sourceTag: 'lib', onlyDependOnLibsWithTags: libsForApps },
        {
          sourceTag: 'plain-lib',
          onlyDependOnLibsWithTags: libsForApps.filter((tag) => tag !== 'lib'),
          bannedExternalImports: ['@nestjs/*'],
        },
        { sourceTag: 'dev-lib', onlyDependOnLibsWithTags: ['plain-lib', 'lib', 'dev-lib'] },
        { sourceTag: 'tool', onlyDependOnLibsWithTags: ['plain-lib', 'lib', 'dev-lib'] },
      ],
    },
  ],
});

export default defineConfig(
  { ignores: ['**/dist', '.nx', '.waypost', 'coverage'] },
  js.configs.recommended,
  { plugins: { '@nx': nx }, rules: { eqeqeq: 'error', ...boundaries(['plain-lib', 'lib']) } },
  {
    files: ['**/*.js'],
    languageOptions: { globals: { console: 'readonly', process: 'readonly', URL: 'readonly' } },
  },
  {
    files: ['**/*.ts'],
    ignores: tests,
    extends: [ts.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      '@typescript-eslint/no-extraneous-class': ['error', { allowWithDecorator: true }],
      '@typescript-eslint/no-unnecessary-condition': ['error', { allowConstantLoopConditions: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
    },
  },
  { files: tests, extends: [ts.configs.recommended], rules: boundaries(['plain-lib', 'lib', 'dev-lib']) },
);
