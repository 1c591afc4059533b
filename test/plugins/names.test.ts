import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { checkConfig } from '../../core/config/settings.ts';
import type { Tool } from '../../index.ts';
import { email } from '../../plugins/tools/email/index.ts';
import { files } from '../../plugins/tools/files/index.ts';
import { git } from '../../plugins/tools/git/index.ts';
import { github } from '../../plugins/tools/github/index.ts';
import { shell } from '../../plugins/tools/shell/index.ts';
import { toolCall, toolNamed } from '../../runtime/testing/index.ts';
import { folderWith } from '../support/folder.ts';
import { gitIn } from '../support/git.ts';

const PACKS: Record<string, (root: string, named: { name?: string }) => Tool[]> = {
  email: (root, named) => email({ from: 'shop@example.com', drafts: root, contacts: () => undefined, ...named }),
  files: (root, named) => files({ root, ...named }),
  git: (root, named) => git({ root, ...named }),
  github: (_root, named) => github({ repository: 'acme/site', ...named }),
  shell: (root, named) =>
    shell({ root, commands: { list: { description: 'List', effect: 'read', run: ['ls'] } }, ...named }),
};

test.each(Object.entries(PACKS))('two %s packs load together, and differ only in their names', (pack, make) => {
  const [usual, second] = [make(folderWith(), {}), make(folderWith(), { name: 'second' })];
  expect(() => checkConfig({ tools: [...usual, ...second] })).not.toThrow();
  // The default limits go by category, and a user's access by service.
  const traits =
    (prefix: string) =>
    ({ name, category, service, effect }: Tool) => [name.replace(prefix, ''), category, service, effect];
  expect(second.map(traits('second.'))).toEqual(usual.map(traits(`${pack}.`)));
  expect(() => make(folderWith(), { name: 'two words' })).toThrow('not a tool name');
});

test('each pack keeps to its own root, and a message names the tool of the same pack', async () => {
  const [one, two] = [folderWith(), folderWith()];
  gitIn(two, 'init');
  const tools = [
    files({ root: one }),
    ...Object.entries(PACKS).map(([pack, make]) => make(two, { name: `my-${pack}` })),
  ].flat();
  const run = async (name: string, parameters: object) => toolCall(toolNamed(tools, name), parameters).apply();
  await run('my-files.write', { path: 'a', content: '' });
  expect([readdirSync(one), readdirSync(two)]).toEqual([[], ['.git', 'a']]);
  await expect(run('my-files.purge', { trash_id: 'x' })).rejects.toThrow('my-files.delete gave');
  await expect(run('my-git.commit', { message: 'x' })).rejects.toThrow('Use my-git.add');
  await expect(run('my-email.send_draft', { id: 'x' })).rejects.toThrow('my-email.draft gave');
  await expect(run('my-email.send_draft', { id: '0'.repeat(16) })).rejects.toThrow('with my-email.draft');
});
