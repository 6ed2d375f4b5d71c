import { defineConfig } from 'vitest/config';

const timeouts = { testTimeout: 120_000, hookTimeout: 120_000 };

export default defineConfig({
  test: {
    projects: [
      { test: { name: 'unit', include: ['tests/**/*.test.ts'], exclude: ['tests/{corpora,package}/**'], ...timeouts } },
      // Only .ci/run starts these two: one reads public test data from ../shared, and the other installs packages.
      { test: { name: 'package', include: ['tests/package/**/*.test.ts'], testTimeout: 400_000 } },
      { test: { name: 'corpora', include: ['tests/corpora/**/*.test.ts'], ...timeouts } },
    ],
  },
});
