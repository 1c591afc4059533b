// A task on a real ledger, whose activities a test runs itself while it moves the ledger's clock.
import { join } from 'node:path';
import { pino } from 'pino';
import { expect, onTestFinished, vi } from 'vitest';
import { apply } from '../../activities/apply.ts';
import { sync } from '../../activities/context.ts';
import { plan } from '../../activities/plan.ts';
import { prepare } from '../../activities/prepare.ts';
import { settle } from '../../activities/settle.ts';
import { SYSTEM, type Actor } from '../../core/actor.ts';
import type { Action, Decision } from '../../core/api/inputs.ts';
import { checkConfig } from '../../core/config/settings.ts';
import type { CancelCommand, OutsideCommand } from '../../core/task/commands.ts';
import { answerToCancel } from '../../core/task/ending/cancel-answer.ts';
import { checkSubmission } from '../../core/task/intake/submission.ts';
import type { Policy, Tool } from '../../index.ts';
import { openSqlite } from '../../ledger/drivers/sqlite.ts';
import type { Ledger } from '../../ledger/ledger.ts';
import { openLedger } from '../../ledger/open.ts';
import { run } from '../../ledger/run.ts';
import { showTask } from '../../ledger/tasks/show.ts';
import { readTask } from '../../ledger/tasks/store.ts';
import { submit } from '../../ledger/tasks/submit.ts';
import { contextFor } from '../support/activities.ts';
import { folderWith } from '../support/folder.ts';
import { step } from '../support/world.ts';

const log = pino({ enabled: false });
const uma = { id: 'uma', kind: 'person', roles: ['operator'], via: 'direct', verified: true } as const;

/** The task has the step `a` and any later ones, and the first try of `a` has been made. */
export async function tried(tools: Tool[], tool: string, { optional = false, later = [] as object[] } = {}) {
  return begun(tools, { on_failure: 'ask', steps: [step(tool, 'a', { optional }), ...later] });
}

/** The plan has been built, and its first step prepared. */
export async function begun(tools: Tool[], given: object, policy: Policy = {}) {
  const settings = (rules: Policy['rules']) => checkConfig({ tools, policy: { soft_window: '0s', ...policy, rules } });
  const sqlite = await openSqlite(join(folderWith(), 'ledger.db'));
  onTestFinished(() => sqlite.close());
  const clock = { aheadMs: 0 };
  const now = async () => Date.now() + clock.aheadMs;
  const database: typeof sqlite = {
    ...sqlite,
    read: (work) => sqlite.read((snapshot) => work({ ...snapshot, now })),
    write: (work) => sqlite.write((transaction) => work({ ...transaction, now })),
  };
  const ledger = await openLedger(database, settings(policy.rules ?? []), log, {
    source: 'the test',
    secrets: () => ['key'],
  });
  await submit(ledger, await checkSubmission({ id: 't', apply: true, plan: given }, ledger.settings), uma);
  const task = handleOn(ledger, 't', clock);
  await task.begin();
  return {
    ...task,
    setRules: (rules: Policy['rules']) => void (ledger.settings = settings(rules)),
    followUp: async () => handleOn(ledger, (await task.view()).plan.steps[0]!.follow_up!, clock),
  };
}

function handleOn(ledger: Ledger, id: string, clock: { aheadMs: number }) {
  const task = async () => (await readTask(ledger, id)).task!;
  const context = async () => contextFor(ledger, id, (await task()).dispatch, { startedAt: performance.now() });
  const view = async () => showTask(ledger, { task: await task(), now: Date.now() + clock.aheadMs });
  const order = async (command: OutsideCommand, by: Actor = uma) =>
    expect((await run(ledger, id, command, by)).refusal).toBeUndefined();
  return {
    view,
    order,
    begin: async () => {
      await plan(await context());
      await prepare(await context());
    },
    claimUnchecked: async () => {
      clock.aheadMs += 60_000;
      await sync(await context());
      return run(ledger, id, { type: 'claim', phase: 'apply', dispatch: (await task()).dispatch, dryRuns: [] }, SYSTEM);
    },
    /** Ten minutes later, a worker finds that it lacks the tool. */
    stall: async () => {
      clock.aheadMs += 600_000;
      const { dispatch } = await task();
      await run(ledger, id, { type: 'stall', dispatch, cause: 'lacking', detail: 'No such tool.' }, SYSTEM);
    },
    /** A minute later, does whatever is due. */
    goOn: async () => {
      clock.aheadMs += 60_000;
      await sync(await context());
      await apply(await context(), 'apply');
      await prepare(await context());
      await settle(await context());
      await apply(await context(), 'undo');
    },
    say: async (action: Action, more: Omit<Decision, 'action'> = {}, by: Actor = uma) => {
      await order({ type: 'decide', request: (await view()).request!.id, decision: { action, ...more } }, by);
    },
    refusalOf: async (action: Action, more: Omit<Decision, 'action'>) => {
      const request = (await view()).request!.id;
      return (await run(ledger, id, { type: 'decide', request, decision: { action, ...more } }, uma)).refusal;
    },
    cancel: async (options: Omit<CancelCommand, 'type'>) =>
      answerToCancel(await run(ledger, id, { type: 'cancel', ...options }, uma), options),
    /** Until the late result of that attempt has been recorded. */
    heard: (index: number) =>
      vi.waitFor(async () => expect((await task()).steps[0]?.attempts[index]?.source).toBe('tool'), 20_000),
  };
}
