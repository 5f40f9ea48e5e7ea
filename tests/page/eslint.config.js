import js from '@eslint/js';
import globals from 'globals';

const markup = ['innerHTML', 'outerHTML', 'insertAdjacentHTML', 'setHTMLUnsafe'];

export default [
  js.configs.recommended,
  {
    languageOptions: {globals: globals.browser},
    rules: {
      'eqeqeq': 'error',
      'prefer-const': 'error',
      'no-restricted-properties':
        ['error', ...markup.map(property => ({property, message: 'Graph text stays text.'}))],
    },
  },
  {files: ['tests/**'], languageOptions: {globals: globals.node}},
];
