import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';

/** The native modules in a new process that has imported this. Belayer comes from dist. */
async function nativeModulesOf(name: string): Promise<string[]> {
  const script = `await import('${name}'); console.log(JSON.stringify(process.report.getReport().sharedObjects))`;
  const cwd = new URL('../../', import.meta.url);
  const { stdout } = await promisify(execFile)(process.execPath, ['--input-type=module', '-e', script], { cwd });
  return (JSON.parse(stdout) as string[]).filter((file) => file.endsWith('.node'));
}

test("importing belayer or belayer/client loads no native module, unlike Temporal's worker", async () => {
  expect(await Promise.all(['belayer', 'belayer/client', '@temporalio/worker'].map(nativeModulesOf))).toEqual([
    [],
    [],
    expect.arrayContaining([expect.any(String)]),
  ]);
});

test('belayer --help loads no command, and not zod', async () => {
  const hook = 'export const load = (url, context, next) => (process._rawDebug(url), next(url, context))';
  const args = ['--no-warnings', '--loader', `data:text/javascript,${hook}`, 'dist/cli/main.js', '--help'];
  const { stderr } = await promisify(execFile)(process.execPath, args, { cwd: new URL('../../', import.meta.url) });
  expect(stderr).toContain('cli/program.js');
  expect(stderr).not.toMatch(/cli\/commands\/|\/zod\//);
});
