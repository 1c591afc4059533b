import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startTemporal } from '../../runtime/temporal/embedded.ts';
import { notesServer } from '../agents/servers.ts';
import { belayer } from '../cli/process.ts';
import { ledgerAt, NEW_KEY } from '../ledger/ledgers.ts';
import { folderWith } from '../support/folder.ts';
import { KEY } from '../support/principals.ts';

const TROUBLED = `import { shell } from 'belayer/tools/shell';
export default {
  tools: shell({ root: '.', sandbox: false, commands: { list: { description: 'List', effect: 'read', run: ['ls'] } } }),
  channels: [{ name: 'pager', send: async () => {}, check: async () => { throw new Error('It is unplugged.'); } }],
  policy: { agents: { bot: { review_by: '2020-01-01' } } },
};`;

test('in an empty folder it finds nothing wrong, and leaves nothing', async () => {
  const cwd = folderWith();
  const { code, stdout, stderr } = await belayer(['doctor'], { cwd, env: { DATABASE_URL: '' } });
  expect([code, stderr, readdirSync(cwd)]).toEqual([0, '', []]);
  expect(stdout).toContain('is made at the first start');
});

test('it fails with the cause while an imported MCP server is absent', async () => {
  const server = notesServer(folderWith({ broken: '' }));
  const cwd = folderWith({
    'belayer.config.ts': `import { mcp } from 'belayer/tools/mcp';
export default { tools: [mcp(${JSON.stringify(server)})] };`,
  });
  const { code, stdout } = await belayer(['doctor'], { cwd, env: { DATABASE_URL: '' } });
  expect(stdout).toMatch(/✗ Tools .*The MCP server notes[^✓]*The notebook is locked/);
  expect(code).toBe(1);
});

test('it names every fault at once', async () => {
  const cwd = folderWith({ 'belayer.config.ts': TROUBLED });
  const temporal = await startTemporal({ data: folderWith(), port: 0, uiPort: false });
  onTestFinished(() => temporal.stop());
  await ledgerAt({ data: join(cwd, '.belayer'), database: false, key: KEY });
  const env = {
    DATABASE_URL: '',
    TEMPORAL_ADDRESS: temporal.address,
    TEMPORAL_NAMESPACE: 'nowhere',
    BELAYER_KEY: NEW_KEY,
  };
  const { code, stdout } = await belayer(['doctor'], { cwd, env });
  expect(code).toBe(1);
  for (const line of [
    /✗ Temporal .*has no namespace nowhere/,
    /✓ Ledger .*has format \d/,
    /✗ Key .*encrypted with the key/,
    /! Config .*Nobody can authenticate/,
    /! Agents .*bot was due for review/,
    /! Tools .*shell\.list: The sandbox is off/,
    /✓ Signals .*Temporal is trusted, because it is on loopback/,
    /✗ Channels .*pager: It is unplugged/,
  ]) {
    expect(stdout).toMatch(line);
  }
});
