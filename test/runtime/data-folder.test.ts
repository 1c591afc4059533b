import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openSqlite } from '../../ledger/drivers/sqlite.ts';
import { lockFolder } from '../../runtime/process/folder-lock.ts';
import { folderWith } from '../support/folder.ts';

test('git takes up nothing of a data folder that was new or empty, and still sees the files of one that had some', async () => {
  const cwd = folderWith();
  const git = (...args: string[]) => execFileSync('git', args, { cwd, encoding: 'utf8' });
  git('init', '--quiet');
  writeFileSync(join(cwd, 'plan.yaml'), '');
  lockFolder(join(cwd, '.belayer'), 'dev')!();
  await (await openSqlite(join(cwd, 'state', 'ledger.db'))).close();
  mkdirSync(join(cwd, 'empty'));
  lockFolder(join(cwd, 'empty'), 'dev')!();
  lockFolder(cwd, 'dev')!();
  expect(git('ls-files', '--others', '--exclude-standard')).toBe('dev.lock\nplan.yaml\n');
});
