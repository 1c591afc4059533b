// Breaches of the simulator's model that have been mended, each as a plain test.
import { join } from 'node:path';
import { pino } from 'pino';
import { expect, it, onTestFinished } from 'vitest';
import { apply } from '../../activities/apply.ts';
import type { Context } from '../../activities/context.ts';
import { plan } from '../../activities/plan.ts';
import { prepare } from '../../activities/prepare.ts';
import { checkConfig } from '../../core/config.ts';
import { checkSubmission } from '../../core/task/submission.ts';
import { taskView } from '../../core/view/task.ts';
import type { Policy } from '../../index.ts';
import { openLedger } from '../../ledger/open.ts';
import { openSqlite } from '../../ledger/sqlite.ts';
import { submit } from '../../ledger/submit.ts';
import { readTask } from '../../ledger/tasks.ts';
import { folderWith } from '../support/folder.ts';
import { createWorld, step } from '../support/world.ts';

const log = pino({ enabled: false });
const never = new AbortController().signal;
const uma = { id: 'uma', kind: 'person', roles: [], via: 'direct', verified: true } as const;

it.each([
  [{ tier: 3 }, 'awaiting_confirmation'],
  [{ action: 'deny' }, 'denied'],
] as const)('an automatic retry heeds a rule that came after the refused try: %o', async (rule, status) => {
  const world = createWorld();
  const settings = (rules: Policy['rules']) =>
    checkConfig({ tools: world.tools, policy: { soft_window: '0s', rules } });
  const sqlite = await openSqlite(join(folderWith(), 'ledger.db'));
  onTestFinished(() => sqlite.close());
  let aheadMs = 0;
  const now = async () => Date.now() + aheadMs;
  const database: typeof sqlite = {
    ...sqlite,
    read: (work) => sqlite.read((snapshot) => work({ ...snapshot, now })),
    write: (work) => sqlite.write((transaction) => work({ ...transaction, now })),
  };
  const ledger = await openLedger(database, settings([]), log, { source: 'the test', secrets: () => ['key'] });
  const task = async () => (await readTask(ledger, 't')).task!;
  const fixed = { id: 't', log, publicUrl: undefined, searchable: false, seen: 0, startedAt: 0, wake() {} };
  const context = async (): Promise<Context> => ({
    ...fixed,
    ledger,
    stopped: never,
    stopping: never,
    dispatch: (await task()).dispatch,
  });

  world.script('write a', 'busy');
  await submit(
    ledger,
    await checkSubmission({ id: 't', apply: true, plan: { steps: [step('write', 'a')] } }, ledger.settings),
    uma,
  );
  await plan(await context());
  await prepare(await context());
  ledger.settings = settings([{ id: 'later', match: { tools: ['write'] }, ...rule }]);
  aheadMs = 1000;
  await apply(await context(), 'apply');
  await prepare(await context());

  expect(world.calls()).toHaveLength(1);
  expect(taskView(await task(), await now()).plan.steps[0]?.status).toBe(status);
});
