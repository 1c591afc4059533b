// Work that is due and cannot be done: the worker lacks the tool, the config's `users` fails, or the work keeps killing
// its worker. None of that is the step's failure, so the task waits, and in the end a person is asked.
import { refuseEdit } from '../approval/check-edit.ts';
import { openRequest } from '../approval/requests.ts';
import { focusOf, stepAt, triesOf } from '../focus.ts';
import { readyAt } from '../next.ts';
import type { Revision } from '../revision.ts';
import { callsOf } from '../standing.ts';
import type { Stall, Step, Task } from '../types.ts';
import { conclude, lose } from './outcome.ts';

/** Work that begins later than this may have been begun before: Temporal repeats a dead worker's after 10 seconds. */
const LATE_MS = 5000;
const MOST_STARTS = 3;
const [SHORTEST_PAUSE_MS, LONGEST_PAUSE_MS] = [250, 15_000];

/** Whether its work must be counted before it is begun. Work that is on time is spared that transaction. */
export function mayHaveBrokenOff(task: Task, now: number): boolean {
  return task.starts !== undefined || now - (readyAt(task) ?? now) > LATE_MS;
}

export function begin(revision: Revision): void {
  const { task, now } = revision;
  const { starts = 0, lateMs = 0 } = task;
  if (starts < MOST_STARTS) return revision.set({ starts: starts + 1, lateMs: lateMs + now - (readyAt(task) ?? now) });
  const detail = `It was begun ${starts} times, and each time its worker died or broke off. See the workers' logs.`;
  park(revision, { cause: 'crashes', detail, since: now, retryAt: now, askAt: now });
}

export function stall(revision: Revision, cause: Stall['cause'], detail: string): void {
  const { task, now, prefetched } = revision;
  const since = task.stall?.cause === cause ? task.stall.since : now;
  // A busy worker wakes the task itself, as soon as it has room.
  if (cause === 'busy')
    return revision.set({ starts: undefined, stall: { cause, detail, since, retryAt: now, askAt: null } });
  const askAt = since + prefetched.policy.stall_timeout;
  const pauseMs = Math.min(Math.max(Math.round((now - since) / 4), SHORTEST_PAUSE_MS), LONGEST_PAUSE_MS);
  const stalled = { cause, detail, since, retryAt: Math.min(now + pauseMs, askAt), askAt };
  if (now >= askAt) park(revision, stalled);
  else revision.set({ starts: undefined, stall: stalled });
}

/** Hands the work to a person, by the request that fits it. */
function park(revision: Revision, stalled: Stall): void {
  const focus = focusOf(revision.task);
  revision.unstall();
  revision.revoke();
  if (revision.task.request?.edit) return refuseEdit(revision, stalled.detail);
  for (const call of focus ? callsOf(revision.task, focus, 'busy') : []) {
    const attempt = call.attempts.at(-1);
    if (attempt) lose(revision, call, attempt, `It was accepted, and its provider cannot be asked. ${stalled.detail}`);
  }
  const step = focus && stepAt(revision.task, focus.index);
  const unsure = step ? callsOf(revision.task, step, 'unsure') : [];
  const undos = step ? callsOf(revision.task, step, 'queued') : [];
  if (unsure.length > 0) for (const call of unsure) revision.update(call, { settleAt: null });
  else if (undos.length > 0) for (const call of undos) failUndo(revision, call, stalled.detail);
  else {
    revision.set({ stall: stalled });
    openRequest(revision, 'stalled', step ? [step] : []);
  }
}

function failUndo(revision: Revision, step: Step, message: string): void {
  if (triesOf(step).length > 0) return conclude(revision, step, false);
  const failed = revision.move(step, 'undo_failed', { message, instead: null });
  revision.emit('undo_stopped', { step: failed, result: 'failure', error: 'unprepared' });
}
