import { execFileSync } from 'node:child_process';
import {
  chmodSync,
  existsSync,
  lstatSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { NotApplied } from 'belayer';
import { checkTool, toolCall, toolNamed, type ToolCallOptions } from 'belayer/testing';
import { files, type FilesOptions } from 'belayer/tools/files';
import { applyPatch } from 'diff';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { folderWith } from '../support/folder.ts';
import { program } from '../support/programs.ts';

function setUp(
  content: Record<string, string | Buffer> = { 'a.txt': 'one\n', 'sub/b.txt': 'one\ntwo\n' },
  options: Partial<FilesOptions> = {},
) {
  const root = folderWith(content);
  const tool = (name: string) => toolNamed(files({ root, ...options }), `files.${name}`);
  const at = (path: string) => join(root, path);
  return {
    root,
    at,
    tool,
    call: (name: string, parameters: object, given?: ToolCallOptions) => toolCall(tool(name), parameters, given),
    text: (path: string) => readFileSync(at(path), 'utf8'),
    tree: () =>
      readdirSync(root, { recursive: true, encoding: 'utf8' })
        .filter((path) => !/^\.belayer-trash(\/\.gitignore)?$/.test(path))
        .toSorted()
        .map((path) => [path, lstatSync(at(path)).mode, lstatSync(at(path)).isFile() && readFileSync(at(path), 'hex')]),
  };
}

test.each([
  ['read', { path: 'a.txt' }],
  ['read_table', { path: 'sub/b.txt', columns: { one: 'string' } }],
  ['search', { text: 'one' }],
  ['write', { path: 'a.txt', content: 'new\n' }],
  [
    'write',
    {
      files: [
        { path: 'x/y/new.txt', content: '' },
        { path: 'a.txt', content: 'new' },
      ],
    },
  ],
  ['replace', { path: ['sub/b.txt', 'a.txt'], old_text: 'one', new_text: '1' }],
  ['delete', { path: ['sub/b.txt', 'a.txt'] }],
])('files.%s keeps the tool contract with %j', async (name, parameters) => {
  const passed = await checkTool(() => {
    const { tool, tree, at } = setUp();
    return { tool: tool(name), parameters, observe: tree, editOutside: () => writeFileSync(at('a.txt'), 'theirs') };
  });
  expect(passed).toHaveLength(['read', 'read_table', 'search'].includes(name) ? 2 : 7);
});

test('files.purge keeps the tool contract, is permanent, and ends the undo of the deletion', async () => {
  await checkTool(async () => {
    const { tool, tree, call } = setUp();
    const { trash_id } = (await call('delete', { path: 'a.txt' }).apply()) as { trash_id: string };
    return { tool: tool('purge'), parameters: { trash_id }, observe: tree };
  });
  const { call } = setUp();
  const deletion = call('delete', { path: 'sub/b.txt' });
  const { trash_id } = (await deletion.apply()) as { trash_id: string };
  expect(call('purge', { trash_id }).facts()).toEqual({ permanent: true, paths: ['sub/b.txt'] });
  await call('purge', { trash_id }).apply();
  await expect(deletion.undo()).rejects.toThrow('was purged');
  expect(() => call('purge', { trash_id: '..' })).toThrow('not a trash id');
});

const SAVED_AS: Record<string, (text: string) => Buffer> = {
  'UTF-8': (text) => Buffer.from(text),
  'UTF-8 with a mark and CRLF': (text) => Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`),
  'UTF-16 LE with a mark and CRLF': (text) => Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`, 'utf16le'),
  'UTF-16 LE with no mark': (text) => Buffer.from(text, 'utf16le'),
  'UTF-16 BE': (text) => Buffer.from(`\uFEFF${text}`, 'utf16le').swap16(),
  'Latin-1 and CR': (text) => Buffer.from(text.replaceAll('\n', '\r'), 'latin1'),
  'mixed line ends': (text) => Buffer.from(text.replace(/(size: \d)\n/, '$1\r\n')),
};

test('an edit and its undo give nobody more or less access than the ACLs did', async () => {
  const { call, at, root } = setUp();
  const setfacl = await program('setfacl');
  execFileSync(setfacl, ['--set', 'user::r,user:4242:rw,group::-,other::-', at('a.txt')]);
  execFileSync(setfacl, ['--default', '--modify', 'user:4343:rw', at('sub')]);
  const acls = () => execFileSync(join(setfacl, '../getfacl'), ['a.txt', 'sub/b.txt'], { cwd: root }).toString();
  const before = acls();
  const edit = call('replace', { path: ['a.txt', 'sub/b.txt'], old_text: 'one', new_text: 'new' });
  await edit.preview();
  await edit.apply();
  expect([readFileSync(at('a.txt'), 'utf8'), acls()]).toEqual(['new\n', before]);
  await edit.undo();
  expect([readFileSync(at('a.txt'), 'utf8'), acls()]).toEqual(['one\n', before]);
});

test.each(Object.entries(SAVED_AS))(
  'a file in %s keeps its form and mode through an edit and its undo',
  async (form, save) => {
    const [before, after] = ['name: café\nsize: 1\nend', 'name: café\nsize: 2\nend'];
    const { call, at } = setUp({ f: save(before) }, form.startsWith('Latin') ? { encoding: 'latin1' } : {});
    chmodSync(at('f'), 0o750);
    const state = () => [readFileSync(at('f')), lstatSync(at('f')).mode & 0o777];
    expect(await call('read', { path: 'f' }).apply()).toMatchObject({ content: before });
    expect(await call('search', { text: 'CAFÉ', ignore_case: true }).apply()).toMatchObject({
      hits: [{ line: 1, text: 'name: café' }],
    });
    for (const edit of [
      call('write', { path: 'f', content: after }),
      call('replace', { path: 'f', old_text: 'é\nsize: 1', new_text: 'é\nsize: 2' }),
    ]) {
      expect((await edit.preview()).diff).toContain(' name: café\n-size: 1\n+size: 2\n');
      await edit.apply();
      expect(state()).toEqual([save(after), 0o750]);
      await edit.undo();
      expect(state()).toEqual([save(before), 0o750]);
    }
  },
);

test('the diff is exactly what is written, whatever the line ends', async () => {
  const { call, at, text } = setUp();
  const lines = (...ends: string[]) =>
    fc.array(fc.tuple(fc.constantFrom('a', 'b', 'c', ''), fc.constantFrom(...ends))).map((all) => all.flat().join(''));
  const plain = (raw: string) => raw.replaceAll(/\r\n?/g, '\n');
  const property = fc.asyncProperty(lines('\n', '\r\n', '\r', ''), lines('\n', ''), async (before, content) => {
    writeFileSync(at('a.txt'), before);
    const write = call('write', { path: 'a.txt', content });
    const { diff = '' } = await write.preview();
    await write.apply();
    expect([plain(text('a.txt')), applyPatch(plain(before), diff)]).toEqual([content, content]);
    await write.undo();
    expect(text('a.txt')).toBe(before);
  });
  await fc.assert(property, { seed: 1, numRuns: 100, examples: [['a\rb\n', 'a\n\n']] });
});

test('a rewrite too large to compare is shown whole', async () => {
  const numbered = (word: string) => Array.from({ length: 3000 }, (_, i) => `${word} ${i}\n`).join('');
  const { diff = '' } = await setUp({ f: numbered('old') })
    .call('write', { path: 'f', content: numbered('new') })
    .preview();
  expect(applyPatch(numbered('old'), diff)).toBe(numbered('new'));
});

test.each([
  '../out',
  'OUTSIDE/secret',
  'away/secret',
  'away/new',
  'dangling',
  'alias',
  '.env',
  'sub/.ENV.local',
  'tls/site.key',
  'id_ed25519',
  '.git/config',
  '.belayer-trash/x',
  'private/a',
  'loop',
])('no tool reaches %s', async (typed) => {
  const outside = folderWith({ secret: 'hidden' });
  const { call, at, tree } = setUp({ '.env': 'hidden', 'private/a': 'hidden' }, { deny: ['private/'] });
  const links = { away: outside, dangling: join(outside, 'new'), alias: '.env' };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, at(name));
  const before = tree();
  symlinkSync('loop', at('loop'));
  const path = typed.replace('OUTSIDE', outside);
  for (const each of [
    call('read', { path }),
    call('write', { path, content: 'x' }),
    call('search', { path, text: 'h' }),
  ]) {
    expect(() => each.facts()).toThrow(NotApplied);
    await expect(each.apply()).rejects.toThrow(/outside the root|denied path|cannot be followed/);
  }
  expect(await call('search', { text: 'hidden' }).apply()).toMatchObject({ hits: [], skipped: [] });
  rmSync(at('loop'));
  expect([tree(), readdirSync(outside)]).toEqual([before, ['secret']]);
});

test('policy sees where a path really leads, and a link stays a link', async () => {
  const { call, at, text } = setUp({ 'deploy/app.yaml': 'old', '.env.example': 'A=' }, { allow: ['.env.example'] });
  symlinkSync('deploy/app.yaml', at('short'));
  const write = call('write', { path: './x/../short', content: 'new' });
  expect(write.facts()).toEqual({ paths: ['deploy/app.yaml'] });
  await write.apply();
  expect(lstatSync(at('short')).isSymbolicLink()).toBe(true);
  expect((await call('search', { text: 'new' }).preview()).facts).toEqual({ paths: ['.', 'deploy/app.yaml'] });
  await call('delete', { path: 'short' }).apply();
  expect([existsSync(at('short')), text('deploy/app.yaml')]).toEqual([false, 'new']);
  expect(await call('read', { path: '.env.example' }).apply()).toMatchObject({ content: 'A=' });
});

test.each([
  ['replace', { path: ['sub/b.txt', 'a.txt'], old_text: 'two', new_text: '2' }, 'a.txt does not hold "two"'],
  ['replace', { path: 'sub/b.txt', old_text: 'o', new_text: '0' }, '2 times'],
  ['replace', { path: 'none', old_text: 'o', new_text: '0' }, 'There is no file none'],
  [
    'write',
    {
      files: [
        { path: 'n', content: '' },
        { path: 'n/m', content: '' },
      ],
    },
    'the same place',
  ],
  [
    'write',
    {
      files: [
        { path: 'a.txt', content: '' },
        { path: 'image', content: '' },
      ],
    },
    'image is not text',
  ],
  ['write', { path: 'old', content: '€', encoding: 'latin1' }, 'cannot hold "€"'],
  ['write', { path: 'sub', content: '' }, 'not a regular file'],
  ['write', { path: 'big', content: 'x'.repeat(6_000_000) }, '5 MiB'],
  ['read', { path: 'pipe' }, 'not a regular file'],
  ['delete', { path: ['a.txt', 'sub'] }, 'sub is a folder'],
])('files.%s refuses and changes nothing (%#)', async (name, parameters, message) => {
  const binary = { image: Buffer.from([137, 80, 0, 0]), old: Buffer.from('café', 'latin1') };
  const { call, tree, at } = setUp({ 'a.txt': 'one\n', 'sub/b.txt': 'one\ntwo\n', ...binary });
  execFileSync('mkfifo', [at('pipe')]);
  const before = tree();
  await expect(call(name, parameters).apply()).rejects.toMatchObject({
    name: 'NotApplied',
    message: expect.stringContaining(message),
  });
  expect(tree()).toEqual(before);
});

test('patterns and replacements are plain text', async () => {
  const { call, text } = setUp({ f: 'a.* ab a.*', 'g.yaml': 'a.*\na.*', 'node_modules/h.yaml': 'a.*' });
  await call('replace', { path: 'f', old_text: 'a.*', new_text: '$& a.*', all: true }).apply();
  expect(text('f')).toBe('$& a.* ab $& a.*');
  const found = (limit: number) => call('search', { text: 'a.*', name: '*.{yml,yaml}', limit }).apply();
  expect(await found(2)).toMatchObject({ paths: ['g.yaml'], truncated: false });
  expect(await found(1)).toMatchObject({ hits: [{ line: 1 }], truncated: true });
});

test('a change after the preview, or just before the rename, is never overwritten', async () => {
  const { call, at, text, root } = setUp();
  const stale = call('write', { path: 'a.txt', content: 'ours' });
  await stale.preview();
  writeFileSync(at('a.txt'), 'theirs');
  await expect(stale.apply()).rejects.toThrow('changed after the preview');
  const both = { files: ['new/c.txt', 'a.txt'].map((path) => ({ path, content: 'ours' })) };
  await expect(call('write', both, { onSave: () => writeFileSync(at('a.txt'), 'late') }).apply()).rejects.toThrow(
    NotApplied,
  );
  expect([text('a.txt'), readdirSync(root)]).toEqual(['late', ['a.txt', 'sub']]);
});

test('of two edits of one file at once, one wins and the other is refused', async () => {
  const { call } = setUp();
  const edits = ['x', 'y'].map((content) => call('write', { path: 'a.txt', content }));
  await Promise.all(edits.map((edit) => edit.preview()));
  const outcomes = await Promise.allSettled(edits.map((edit) => edit.apply()));
  expect(outcomes.map(({ status }) => status).toSorted()).toEqual(['fulfilled', 'rejected']);
});

test('a write that stopped between two files is unsure, and its undo restores the one that changed', async () => {
  const { call, at, tree } = setUp();
  const before = tree();
  const edit = call('replace', { path: ['a.txt', 'sub/b.txt'], old_text: 'one', new_text: '1' });
  await edit.apply();
  writeFileSync(at('sub/b.txt'), 'one\ntwo\n');
  expect(await edit.reconcile()).toEqual({ outcome: 'unsure' });
  await edit.undo(null);
  expect(tree()).toEqual(before);
});
