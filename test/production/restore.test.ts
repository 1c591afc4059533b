// What docs/operations.md says of an old backup.
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import Libsql from 'libsql';
import { expect, onTestFinished, test } from 'vitest';
import { keyFile, sqliteFile } from '../../runtime/ledger-place.ts';
import { driving } from '../spine/driving.ts';
import { folderWith } from '../support/folder.ts';
import { NO_WINDOWS, startStack } from '../support/stack.ts';
import { createWorld, step } from '../support/world.ts';

test('a restored ledger repeats a call under the same key, unless its task is cancelled before a worker starts', async () => {
  const world = createWorld();
  const config = { tools: world.tools, policy: NO_WINDOWS };
  const stack = await startStack(config, { database: false, key: '' });
  onTestFinished(() => stack.stop());
  const { begin, asked, answer, ended } = driving(stack.as);
  const ids = ['left', 'cancelled'];
  for (const id of ids) await begin(id, [step('send', id)]).then(() => asked(id));
  await stack.restart(config, { worker: false });
  for (const id of ids) await answer(id, 'approve');

  const backup = { data: folderWith() };
  const native = new Libsql(sqliteFile(stack));
  native.exec(`vacuum into '${join(backup.data, 'ledger.db')}'`);
  native.close();
  copyFileSync(keyFile(stack), keyFile(backup));
  await stack.restart();
  await Promise.all(ids.map(ended));

  await stack.restart(config, { ...backup, worker: false });
  await stack.as('ann').cancel('cancelled', { rollback: false });
  await stack.restart(config, backup);
  await Promise.all(ids.map(ended));
  const [first, second] = world.calls('left');
  expect([world.calls('cancelled').length, world.calls('left').length, second?.key]).toEqual([1, 2, first?.key]);
});
