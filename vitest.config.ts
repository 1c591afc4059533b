import { defineConfig } from 'vitest/config';

export default defineConfig(({ mode }) => ({
  resolve: { tsconfigPaths: true },
  test: {
    include: [mode === 'campaign' ? 'test/**/*.campaign.ts' : 'test/**/*.test.ts'],
    // Much of a test's time is spent waiting on servers and timers, so files run side by side even on two cores.
    maxWorkers: 3,
    // Tests wait on conditions in real processes, so these limits only have to catch a hang.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 30_000 } },
    unstubEnvs: true,
    restoreMocks: true,
  },
}));
