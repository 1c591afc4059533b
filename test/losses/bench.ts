// One task on a ledger that can lose commits. The real activities run it, and hand their marks on as its workflow would.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { apply } from '../../activities/apply.ts';
import { sync, type Context } from '../../activities/context.ts';
import { plan } from '../../activities/plan.ts';
import { prepare } from '../../activities/prepare.ts';
import { settle } from '../../activities/settle.ts';
import type { Action, Decision } from '../../core/api/inputs.ts';
import type { Planner } from '../../core/planner/types.ts';
import { RESTORE_BREAKER } from '../../core/policy/restore.ts';
import type { Reply } from '../../core/protocol.ts';
import type { OutsideCommand } from '../../core/task/commands.ts';
import { checkSubmission } from '../../core/task/intake/submission.ts';
import { markOf, readMarks, type Mark } from '../../core/task/restore/marks.ts';
import type { Plan, Tool } from '../../index.ts';
import { switchBreaker } from '../../ledger/policy/breakers.ts';
import { run } from '../../ledger/run.ts';
import { showTask } from '../../ledger/tasks/show.ts';
import { readTask } from '../../ledger/tasks/store.ts';
import { submit } from '../../ledger/tasks/submit.ts';
import { openJournal } from '../chaos/journal.ts';
import { ledgerAt } from '../ledger/ledgers.ts';
import { ANN } from '../policy/pure.ts';
import { contextFor } from '../support/activities.ts';
import { KEY, NO_WINDOWS } from '../support/principals.ts';

const WORK = {
  plan,
  prepare,
  settle,
  apply: (context: Context) => apply(context, 'apply'),
  undo: (context: Context) => apply(context, 'undo'),
};

export async function benchFor(tools: Tool[], given: Plan | { goal: string; planner: Planner }) {
  const place = { data: mkdtempSync(join(tmpdir(), 'belayer-')), database: false as const, key: KEY };
  onTestFinished(() => rmSync(place.data, { recursive: true, force: true }));
  const [source, planner] = 'goal' in given ? [{ goal: given.goal }, given.planner] : [{ plan: given }];
  const ledgerWith = (own: Tool[], aheadMs = 0) =>
    ledgerAt(place, { tools: own, planner, policy: NO_WINDOWS }, aheadMs);
  const ledger = await ledgerWith(tools);
  const journal = await openJournal(place);
  onTestFinished(() => journal.close());
  const id = 'one';
  const submitted = await submit(ledger, await checkSubmission({ id, apply: true, ...source }, ledger.settings), ANN);
  let own: Mark | undefined = markOf(submitted.task, submitted.now);

  const task = async () => (await readTask(ledger, id)).task!;
  const tell = (command: OutsideCommand) => run(ledger, id, command, ANN);
  async function activity(work: (context: Context) => Promise<Reply>, dispatch: number, more: Partial<Context>) {
    const marks = { own, told: [], isFirstRun: false };
    const { mark = '', directive } = await work(
      contextFor(ledger, id, dispatch, { marks, startedAt: performance.now(), ...more }),
    );
    [own] = readMarks(ledger.keyed, id, mark);
    return directive;
  }
  const ask = (more: Partial<Context> = {}) => activity(sync, 0, more);
  return {
    id,
    ledger,
    /** Another worker's, with other tools or a clock that is ahead. */
    ledgerWith,
    task,
    tell,
    ask,
    activity,
    /** The last that the workflow was given. */
    mark: () => own!,
    view: async () => showTask(ledger, { task: await task(), now: Date.now() }),
    /** Does work until there is none, and gives the directive that it stops at. */
    async drive(this: void, more: Partial<Context> = {}) {
      let directive = await ask(more);
      while ('dispatch' in directive) directive = await activity(WORK[directive.kind], directive.dispatch, more);
      return directive;
    },
    answer: async (action: Action, more: Pick<Decision, 'items'> = {}) =>
      tell({ type: 'decide', request: (await task()).request?.id ?? '', decision: { action, ...more } }),
    /** Loses the commit that made this version, or else the latest, and all since. */
    lose: (from: number | null = null) => journal.lose([{ id, depth: 1, from }], () => {}),
    release: () => switchBreaker(ledger, RESTORE_BREAKER, false, ANN),
  };
}
