import { defineConfig } from 'vitest/config';

const timeouts = { testTimeout: 120_000, hookTimeout: 120_000 };

export default defineConfig({
  test: {
    projects: [
      { test: { name: 'unit', include: ['tests/**/*.test.ts'], exclude: ['tests/corpora/**'], ...timeouts } },
      // These read public test data from ../shared, so only .ci/run starts them.
      { test: { name: 'corpora', include: ['tests/corpora/**/*.test.ts'], ...timeouts } },
    ],
  },
});
