import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { expect, test } from 'vitest';
import { GUARDS } from '../../scripts/guards/index.ts';

const root = new URL('../../', import.meta.url);
const read = (path: string) => readFileSync(new URL(path, root), 'utf8');

/** For each folder of core, the folders beside it that it imports, if only for a type. */
function importsBetweenFolders() {
  const imports = new Map<string, Set<string>>();
  const names = readdirSync(new URL('core', root), { recursive: true, encoding: 'utf8' });
  for (const file of names.filter((name) => name.endsWith('.ts')).map((name) => `core/${name.replaceAll('\\', '/')}`)) {
    for (const [, path] of read(file).matchAll(/from '(\.[^']+)'/g)) {
      const [from, to] = [file, posix.join(file, '..', path!)].map((each) => each.split('/').slice(0, -1));
      const fork = from!.findIndex((name, depth) => name !== to![depth]);
      if (fork === -1 || fork >= to!.length) continue;
      const [importer, imported] = [from!, to!].map((folders) => folders.slice(0, fork + 1).join('/'));
      imports.set(importer!, (imports.get(importer!) ?? new Set<string>()).add(imported!));
    }
  }
  return imports;
}

test('no folders of core import each other, directly or through others', () => {
  const imports = importsBetweenFolders();
  const circlesFrom = (trail: string[]): string[] =>
    [...(imports.get(trail.at(-1)!) ?? [])].flatMap((next) => {
      if (next === trail[0]) return [[...trail, next].join(' → ')];
      return trail.includes(next) ? [] : circlesFrom([...trail, next]);
    });
  expect(imports.get('core/view')).toContain('core/task');
  expect(imports.get('core/task/ending')).toContain('core/task/approval');
  expect([...imports.keys()].flatMap((folder) => circlesFrom([folder]))).toEqual([]);
});

test.each(Object.entries(GUARDS))('the guard %s names text and a test that are in the source', (_, guard) => {
  const [file, words] = guard.test ?? [guard.file, ''];
  expect(read(guard.file).split(guard.cut[0]).length - 1).toBe(1);
  expect(read(file)).toContain(words);
});
