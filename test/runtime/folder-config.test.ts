import { cpSync, mkdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test, vi } from 'vitest';
import { configFor, rememberConfig } from '../../runtime/config/folder.ts';
import { belayer } from '../cli/process.ts';
import { folderWith } from '../support/folder.ts';

const MAIN = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));
const CONFIG = 'belayer.config.ts';

function project(files: Record<string, string> = { [CONFIG]: '' }) {
  const folder = realpathSync(folderWith(files));
  const data = join(folder, '.belayer');
  mkdirSync(data);
  return { folder, data, place: { file: join(folder, CONFIG), folder } };
}

function workIn(folder: string): void {
  const cwd = vi.spyOn(process, 'cwd').mockReturnValue(folder);
  onTestFinished(() => cwd.mockRestore());
}

test("a host that starts belayer mcp in another project gets the data folder's config and working folder", async () => {
  const config = `
    import { appendFileSync } from 'node:fs';
    import { z } from 'zod';
    const apply = () => void appendFileSync('sent', 'once');
    const tools = [{ name: 'note.send', description: 'Send', effect: 'irreversible', input: z.object({}), apply }];
    export default { tools, policy: { cancel_window: '0s' } };`;
  const { folder, data } = project({ 'own.config.ts': config, 'plan.yaml': 'steps: [{ tool: note.send }]' });
  const cwd = project({ [CONFIG]: 'export default {};' }).folder;
  const run = await belayer(['run', 'plan.yaml', '--apply', '--json', '--config', 'own.config.ts'], { cwd: folder });
  const { id, request } = run.json();

  const host = new Client({ name: 'test', version: '1' });
  await host.connect(
    new StdioClientTransport({ command: process.execPath, args: [MAIN, 'mcp', '--data', data], cwd, stderr: 'ignore' }),
  );
  onTestFinished(() => host.close());
  expect((await host.listTools()).tools[0]?.name).toBe('note_send');
  expect((await belayer(['approve', request.id, '--follow'], { cwd: folder })).code).toBe(0);
  expect(await host.callTool({ name: 'belayer_status', arguments: { task: id } })).toMatchObject({
    structuredContent: { status: 'completed' },
  });
  expect(readFileSync(join(folder, 'sent'), 'utf8')).toBe('once');
});

test.each(['serve', 'worker'])('%s does not run a data folder whose config has gone', async (command) => {
  const { data, place } = project({});
  rememberConfig(data, place);
  const { code, stderr } = await belayer([command, '--data', data], { cwd: folderWith(), env: { DATABASE_URL: '' } });
  expect([code, stderr]).toEqual([1, expect.stringMatching(/does\s+not\s+exist.*--config/s)]);
});

test('--config replaces the remembered config, and naming the same one keeps its working folder', () => {
  const [{ data, place }, other] = [project(), project()];
  rememberConfig(data, place);
  workIn(other.folder);
  expect([configFor(data), configFor(data, place.file)]).toEqual([place, place]);
  expect(configFor(data, other.place.file)).toEqual(other.place);
});

test('a copy of a project uses its own config', () => {
  const [{ folder, data, place }, copy] = [project(), project({})];
  rememberConfig(data, place);
  cpSync(folder, copy.folder, { recursive: true });
  expect(configFor(copy.data)).toEqual(copy.place);
});

test("a folder that was run with no config takes up one that is written there, and no other project's", () => {
  const { folder, data, place } = project({});
  rememberConfig(data, { file: null, folder });
  workIn(project().folder);
  expect(configFor(data)).toEqual({ file: null, folder });
  writeFileSync(place.file, '');
  expect(configFor(data)).toEqual(place);
});

test('a ledger that remembers nothing takes the config beside it, and is refused from elsewhere if there is none', () => {
  const { folder, data, place } = project();
  writeFileSync(join(data, 'ledger.db'), '');
  workIn(project({}).folder);
  expect(configFor(data)).toEqual(place);
  rmSync(place.file);
  expect(() => configFor(data)).toThrow('Name the config once with --config.');
  workIn(folder);
  expect(configFor(data)).toEqual({ file: null, folder });
});
