import { join } from 'node:path';
import { pino } from 'pino';
import { expect, it, onTestFinished } from 'vitest';
import { checkConfig } from '../../core/config/settings.ts';
import { checkSubmission } from '../../core/task/intake/submission.ts';
import { openSqlite } from '../../ledger/drivers/sqlite.ts';
import { openLedger } from '../../ledger/open.ts';
import { submit } from '../../ledger/tasks/submit.ts';
import type { Caller } from '../../server/handlers/caller.ts';
import { changedTasks } from '../../server/handlers/events.ts';
import { folderWith } from '../support/folder.ts';
import { createWorld, step } from '../support/world.ts';

const actor = { id: 'uma', kind: 'person', roles: ['requester'], via: 'direct', verified: true } as const;

it.each([-1, 1])("the stream begins where it was opened, with the ledger's clock %i hour off", async (hours) => {
  const sqlite = await openSqlite(join(folderWith(), 'ledger.db'));
  onTestFinished(() => sqlite.close());
  let offMs = hours * 3_600_000;
  const now = async () => Date.now() + offMs;
  const database: typeof sqlite = {
    ...sqlite,
    read: (work) => sqlite.read((snapshot) => work({ ...snapshot, now })),
    write: (work) => sqlite.write((transaction) => work({ ...transaction, now })),
  };
  const key = { source: 'the test', secrets: () => ['key'] };
  const open = () => openLedger(database, checkConfig({ tools: createWorld().tools }), pino({ enabled: false }), key);
  const [here, elsewhere] = [await open(), await open()];
  const begin = async (id: string) =>
    submit(elsewhere, await checkSubmission({ id, plan: { steps: [step('read', id)] } }, elsewhere.settings), actor);

  await begin('before');
  offMs += 1000;
  const caller = { ledger: here, actor, stopping: AbortSignal.timeout(20_000) } as unknown as Caller;
  const stream = changedTasks(caller, {})[Symbol.asyncIterator]();
  await begin('after');

  expect((await stream.next()).value?.id).toBe('after');
  await stream.return?.();
});
