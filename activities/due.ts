// What surrounds all work that may run a tool: is it still due, has it killed a worker before, and is it slow?
import { setTimeout as sleep } from 'node:timers/promises';
import type { Directive, Reply, WorkKind } from '../core/protocol.ts';
import { mayHaveBrokenOff } from '../core/task/execution/stall.ts';
import { next, stallLabel } from '../core/task/next.ts';
import { readMarks } from '../core/task/restore/marks.ts';
import type { Task } from '../core/task/types.ts';
import { command, reply, sync, taskOf, type Context, type Found } from './context.ts';
import { keepHeapTight } from './heap.ts';
import { Stalled } from './needs.ts';
import { handedOut } from './wakes.ts';

/** A local activity holds a workflow task, of which a worker has few, and no signal gets through meanwhile. */
const HAND_OVER_MS = 1500;
/** The worker wakes a task as soon as it has room for it. This is in case that worker dies. */
const BUSY_PAUSE_MS = 15_000;
const ALONE_MS = 5000;
const ASK_AGAIN_MS = 5000;

type Work = (task: Task, now: number) => Promise<Reply>;

/** Spares tools a stale directive, which is answered with the current one. The ledger checks again when it counts. */
export async function ifDue(context: Context, kind: WorkKind, work: Work): Promise<Reply> {
  if (!context.isLocal) await takeOver(context);
  const dueIn = ({ task, now }: Found): Directive | undefined => {
    const directive = next(task, now);
    return task.dispatch === context.dispatch && directive.kind === kind ? directive : undefined;
  };
  const found = await taskOf(context);
  keepHeapTight(found.task);
  const directive = dueIn(found);
  if (!directive) return sync(context);
  const instead = (kind === 'prepare' || kind === 'apply') && (await unlessWanted(context, found));
  if (instead) return instead;
  // Temporal can repeat a local activity, and never repeats one of these.
  context.marks.isFirstRun ||= !context.isLocal && 'local' in directive && !directive.local;
  context.handed = handedOut(context, found);
  const attempt = async (): Promise<Reply> => {
    const begun = mayHaveBrokenOff(found.task, found.now)
      ? await command(context, { type: 'begin', dispatch: context.dispatch })
      : found;
    if (!dueIn(begun)) return reply(context, begun);
    return work(begun.task, begun.now).catch((error: unknown) => stall(context, error));
  };
  const working = found.task.starts ? alone(context, attempt) : attempt();
  return context.isLocal ? unlessSlow(context, working, () => reply(context, found, directive)) : working;
}

/**
 * The reply to give in place of work that may make a call, unless the task's parent workflow still wants it. A follower
 * passes its parent's cancel on, but that races with this work if both have waited for a worker.
 */
async function unlessWanted(context: Context, found: Found): Promise<Reply | false> {
  const wait = (label: string): Reply => reply(context, found, { kind: 'await', ms: ASK_AGAIN_MS, label });
  const standing = await context.heedParent(found.task).catch(() => {
    context.log.warn({ task: context.id }, 'Temporal did not say whether the parent workflow is still running.');
    return 'unheard' as const;
  });
  if (standing === 'unheard') return wait('Wait for Temporal to say whether the parent workflow is still running');
  if (standing === 'cancelling') return wait('Wait for the parent workflow to act on its cancel');
  return standing === 'unwanted' && sync(context);
}

/** Waits for the task's slow work. Temporal never gets that work's reply, so its mark is shown to the ledger from here. */
async function takeOver({ handedOver, id, ledger, marks }: Context): Promise<void> {
  const { mark = '' } = (await handedOver.get(id)) ?? {};
  marks.told = [...marks.told, ...readMarks(ledger.keyed, id, mark)];
}

async function stall(context: Context, error: unknown): Promise<Reply> {
  if (!(error instanceof Stalled)) throw error;
  const { why: cause, message: detail } = error;
  const outcome = await command(context, { type: 'stall', dispatch: context.dispatch, cause, detail });
  const { task, now } = outcome;
  if (task.stall?.since === now)
    context.log[cause === 'busy' ? 'debug' : 'warn']({ task: task.id, cause }, 'task_stalled');
  const directive = next(task, now);
  if (task.stall?.cause !== 'busy' || !('dispatch' in directive)) return reply(context, outcome);
  return reply(context, outcome, { kind: 'await', ms: BUSY_PAUSE_MS, label: stallLabel(task.stall, directive) });
}

/**
 * Work that was under way when a worker died is begun again one at a time, so that only the culprit is parked.
 * A start is counted only once its turn has come, since the work ahead of it may kill the worker first.
 */
function alone({ suspects }: Context, work: () => Promise<Reply>): Promise<Reply> {
  const working = suspects.turn.then(work);
  suspects.turn = suspects.turn.then(() =>
    Promise.race([working.catch(() => {}), sleep(ALONE_MS, undefined, { ref: false })]),
  );
  return working;
}

/** Slow work goes on by itself, and the workflow is told to wait for it in a regular activity. */
function unlessSlow({ handedOver, id }: Context, working: Promise<Reply>, again: () => Reply): Promise<Reply> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => {
      handedOver.set(id, working);
      const forget = (): unknown => handedOver.get(id) === working && handedOver.delete(id);
      void working.then(forget, forget);
      resolve(again());
    }, HAND_OVER_MS);
    void working.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
