// One task on a real ledger, run by the real activities with no Temporal, against a provider that counts effects.

import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { apply } from '../../activities/apply.ts';
import { sync, type Context } from '../../activities/context.ts';
import { plan } from '../../activities/plan.ts';
import { prepare } from '../../activities/prepare.ts';
import { settle } from '../../activities/settle.ts';
import type { Actor } from '../../core/actor.ts';
import { decisionSchema, type Decision } from '../../core/api/inputs.ts';
import type { OutsideCommand } from '../../core/task/commands.ts';
import { stepNamed } from '../../core/task/focus.ts';
import { checkSubmission } from '../../core/task/intake/submission.ts';
import type { Ticked } from '../../core/task/trials.ts';
import { parseDuration } from '../../core/values/duration.ts';
import type { Config, Plan, Tool } from '../../index.ts';
import type { Ledger } from '../../ledger/ledger.ts';
import { run } from '../../ledger/run.ts';
import { showOutlook } from '../../ledger/tasks/outlook.ts';
import { showItems, showTask } from '../../ledger/tasks/show.ts';
import { readTask } from '../../ledger/tasks/store.ts';
import { submit } from '../../ledger/tasks/submit.ts';
import { vetted } from '../../ledger/tasks/vet.ts';
import { ledgerAt } from '../ledger/ledgers.ts';
import { ANN } from '../policy/pure.ts';
import { contextFor } from './activities.ts';
import { KEY, NO_WINDOWS } from './principals.ts';
import { createWorld } from './world.ts';

const WORK = {
  plan,
  prepare,
  settle,
  apply: (context: Context) => apply(context, 'apply'),
  undo: (context: Context) => apply(context, 'undo'),
};

/** Does a task's work until it waits or ends. */
export async function driveTask(ledger: Ledger, id: string) {
  let { directive } = await sync(contextFor(ledger, id, 0));
  while ('dispatch' in directive)
    ({ directive } = await WORK[directive.kind](
      contextFor(ledger, id, directive.dispatch, { publicUrl: 'http://belayer' }),
    ));
  return directive;
}

interface Given {
  /** For a goal, given in place of the plan. */
  planner?: Config['planner'];
  policy?: Exclude<Config['policy'], string>;
  tools?: Tool[];
  /** The calls that go wrong, such as `{ 'send b': 'refuse' }`. */
  script?: Record<string, Parameters<ReturnType<typeof createWorld>['script']>[1]>;
  by?: Actor;
}

/** Submits the plan, and does its work until it waits or ends. So does each answer. */
export async function play(written: Plan | string, { policy, planner, tools = [], script = {}, by = ANN }: Given = {}) {
  const world = createWorld();
  for (const [what, mode] of Object.entries(script)) world.script(what, mode);
  const data = mkdtempSync(join(tmpdir(), 'belayer-'));
  onTestFinished(() => rmSync(data, { recursive: true, force: true }));
  const config = {
    tools: [...world.tools, ...tools],
    ...(planner && { planner }),
    policy: { ...NO_WINDOWS, ...policy },
  };
  const opened = await ledgerAt({ data, database: false, key: KEY }, config);
  let aheadMs = 0;
  const moved = <T extends { now: () => Promise<number> }>(given: T) => ({
    ...given,
    now: async () => Date.now() + aheadMs,
  });
  const { database } = opened;
  const ledger: Ledger = {
    ...opened,
    database: {
      ...database,
      read: (work) => database.read((given) => work(moved(given))),
      write: (work) => database.write((given) => work(moved(given))),
    },
  };
  const id = 'one';
  const source = typeof written === 'string' ? { goal: written } : { plan: written };
  await submit(ledger, await checkSubmission({ id, apply: true, ...source }, ledger.settings), by);

  const read = async () => ({ task: (await readTask(ledger, id)).task!, now: Date.now() + aheadMs });
  const view = async () => showTask(ledger, await read());
  const drive = () => driveTask(ledger, id);
  /** Gives the refusal's code, if there is one. */
  async function tell(command: OutsideCommand, actor = ANN) {
    const given = command.type === 'event' || command.type === 'decide' ? await vetted(ledger, command, read) : command;
    const { refusal } = await run(ledger, id, given, actor);
    await drive();
    return refusal?.code;
  }
  await drive();
  return {
    ...world,
    ledger,
    view,
    drive,
    tell,
    /** Moves the ledger's clock on, and does what is then due. */
    pass: (span: string) => ((aheadMs += parseDuration(span)!), drive()),
    outlook: async (actor = ANN, ticked: Ticked = {}) => showOutlook(ledger, (await read()).task, actor, ticked),
    request: async () => (await view()).request!,
    answer: async (decision: Decision, actor = ANN) => {
      const request = (await read()).task.request?.id ?? '';
      return tell({ type: 'decide', request, decision: decisionSchema.parse(decision) }, actor);
    },
    items: async (step = 'all') => {
      const { task } = await read();
      return (await showItems(ledger, task, stepNamed(task, step)!, { limit: 1000 })).items;
    },
  };
}

/** A step of a set over names. */
export const each = (tool: string, parameters: object = {}, more: object = {}) => ({
  id: tool,
  tool,
  parameters: { name: { $ref: 'item.name' }, ...parameters },
  ...more,
});

/** `over('a b', …)` has the items a and b. */
export function over(items: string | object[], steps: ReturnType<typeof each>[], more: object = {}) {
  const list = typeof items === 'string' ? items.split(' ').map((name) => ({ name })) : items;
  return { id: 'all', for_each: list, key: 'name', steps, ...more } as Plan['steps'][number];
}
