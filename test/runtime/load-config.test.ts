import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { loadConfig } from '../../runtime/config/load.ts';
import { folderWith } from '../support/folder.ts';

const CONFIG = `
import { defineTool } from 'belayer';
import { email } from 'belayer/tools/email';
import { z } from 'zod';
const greet = defineTool({ name: 'greet', description: 'Grüße', effect: 'read', input: z.object({}), apply: () => 1 });
export default { tools: [greet, ...email({ from: 'shop@example.com' })] };
`;

function workIn(files: Record<string, string | Buffer>): string {
  const [before, folder] = [process.cwd(), folderWith(files)];
  process.chdir(folder);
  onTestFinished(() => process.chdir(before));
  return folder;
}

test.each([
  ['belayer.config.ts', CONFIG],
  ['belayer.config.mts', `\ufeff${CONFIG.replaceAll('\n', '\r\n')}`],
  ['belayer.config.js', Buffer.from(`\ufeff${CONFIG}`, 'utf16le')],
  ['belayer.config.mjs', CONFIG],
])('%s is found, and imports the package with nothing installed', async (name, content) => {
  workIn({ [name]: content });
  expect((await loadConfig()).tools).toMatchObject([{ description: 'Grüße' }, { name: 'email.send' }]);
});

test('files that the config imports get the package too', async () => {
  workIn({ 'belayer.config.ts': `export { default } from './parts/all.mjs';`, 'parts/all.mjs': CONFIG });
  expect((await loadConfig()).tools).toHaveLength(2);
});

test('with no file the config is empty, but a named file must exist', async () => {
  workIn({});
  expect(await loadConfig()).toEqual({});
  await expect(loadConfig('mine.ts')).rejects.toThrow('The config mine.ts does not exist. Check the path');
});

test("a policy file is looked for beside the config, wherever one's own folder is", async () => {
  const folder = workIn({ 'deploy/config.ts': `export default { policy: 'policy.yaml' };` });
  expect(await loadConfig('deploy/config.ts')).toEqual({ policy: join(folder, 'deploy/policy.yaml') });
});

test.each([
  ['const a = 1;\nexport default { a: ;', /^belayer.config.ts:2: Unexpected token\. Correct the syntax/],
  ['type A = 1;\n\nthrow new Error("No key\\nat all");', /^belayer.config.ts:3: No key\. Correct/],
  ['throw "words";', /^belayer.config.ts: words\. Correct/],
  ['import "./broken.ts";', /^broken.ts:2: nothing is not defined\. Correct/],
  ['\nimport "./absent.ts";', /^belayer.config.ts:2: The import .\/absent.ts was not found\./],
  ['import "belayer/tools/emial";', /^belayer.config.ts:1: The import belayer\/tools\/emial was not found\./],
  ['export const config = {};', /^belayer.config.ts: There is no default export\. End the file with/],
  ['export default () => ({});', /^belayer.config.ts: The default export is not an object\./],
  [CONFIG.replace("'read'", "'write'"), /^belayer.config.ts:5: The tool greet has a problem.*\n.*needs an undo/],
])('a broken config gets a short error with its place: %j', async (source, expected) => {
  workIn({ 'belayer.config.ts': source, 'broken.ts': 'export const a = 1;\nnothing();' });
  const error = await loadConfig().catch((thrown: unknown) => thrown);
  expect(error).toMatchObject({ code: 'invalid_config', message: expect.stringMatching(expected) });
  expect(String(error)).not.toMatch(/\n\s+at /);
});
