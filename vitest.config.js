import { defineConfig } from 'vitest/config';

const timeouts = { testTimeout: 120_000, hookTimeout: 120_000 };

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: 'unit',
          include: ['tests/**/*.test.ts'],
          exclude: ['tests/{corpora,package,s3}/**'],
          ...timeouts,
        },
      },
      // Only .ci/run starts these: they install packages, read public test data from ../shared, or need an S3 server.
      { test: { name: 'package', include: ['tests/package/**/*.test.ts'], testTimeout: 400_000 } },
      { test: { name: 's3', include: ['tests/s3/**/*.test.ts'], ...timeouts } },
      { test: { name: 'corpora', include: ['tests/corpora/**/*.test.ts'], ...timeouts } },
    ],
  },
});
