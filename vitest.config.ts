import { readdirSync, readFileSync } from 'node:fs';
import { defineConfig, type TestUserConfig, type ViteUserConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

const ROOT = new URL('./', import.meta.url);
/** Matched against a test file's path and text. What these change or count belongs to a whole process. */
const OWN_PROCESS = [
  /vi\.(mock|doMock|resetModules|useFakeTimers|setSystemTime)\(/,
  /vi\.spyOn\((process|globalThis|Date|performance)\b/,
  // It replaces the timers.
  /simulator\//,
  /belayer_log_failures_total/,
  /NodeTracerProvider/,
];

function needsOwnProcess(file: string): boolean {
  const text = `${file}\n${readFileSync(new URL(file, ROOT), 'utf8')}`;
  return OWN_PROCESS.some((sign) => sign.test(text));
}

function project(test: TestUserConfig): ViteUserConfig {
  return {
    resolve: { tsconfigPaths: true },
    test: {
      // Tests wait on conditions in real processes, so these limits only have to catch a hang.
      testTimeout: 120_000,
      hookTimeout: 120_000,
      expect: { poll: { timeout: 30_000 } },
      unstubEnvs: true,
      restoreMocks: true,
      ...test,
    },
  };
}

function testProjects(): ViteUserConfig[] {
  const alone = readdirSync(new URL('test', ROOT), { recursive: true, encoding: 'utf8' })
    .map((name) => `test/${name.replaceAll('\\', '/')}`)
    .filter((file) => file.endsWith('.test.ts') && needsOwnProcess(file));
  return [
    project({ name: 'alone', include: alone }),
    // Loading Belayer and its dependencies costs more than most files' tests, so one process runs many files in turn.
    project({
      name: 'shared',
      include: ['test/**/*.test.ts'],
      exclude: alone,
      isolate: false,
      setupFiles: ['test/support/between-files.ts'],
    }),
  ];
}

const SLOW = /\/test\/(spine\/(wild|crashes)|ledger\/content|production\/restore|examples\/existing|cli\/|inbox\/)/;

/** With no earlier run to go by, Vitest starts with the largest files, and a small slow one would run last, alone. */
class SlowFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    // A process is kept only if the next file can share it, so the files that cannot stay together.
    const rank = (file: TestSpecification) => (file.project.config.isolate ? 0 : SLOW.test(file.moduleId) ? 1 : 2);
    return (await super.sort(files)).toSorted((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig(({ mode }) => ({
  test: {
    projects:
      mode === 'campaign' ? [project({ name: 'campaign', include: ['test/**/*.campaign.ts'] })] : testProjects(),
    // Much of a test's time is spent waiting on servers and timers, so files run side by side even on two cores.
    maxWorkers: 3,
    sequence: { sequencer: SlowFirst },
    globalSetup: ['test/support/quick-temporal.ts'],
  },
}));
