import { expect, test } from 'vitest';
import { eraseDue } from '../../ledger/tasks/erase.ts';
import { play } from '../support/rig.ts';
import { step } from '../support/world.ts';

test('a value that is stored apart is erased with its task', async () => {
  const { ledger, pass } = await play({ steps: [step('write', 'a', { parameters: { note: 'word '.repeat(5000) } })] });
  const chunks = () => ledger.database.read(({ db }) => db.selectFrom('chunks').select('task').execute());
  expect(await chunks()).toContainEqual({ task: 'one' });
  await pass('8d');
  await eraseDue(ledger, 10);
  expect(await chunks()).toEqual([]);
});
