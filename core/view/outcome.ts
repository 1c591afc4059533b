// What a task's parent workflow is told of its end. Messages stay in Temporal in the clear, so they hold no content.
import type { TemporalConfig } from '../config/temporal.ts';
import type { Following, News } from '../protocol.ts';
import { isPartial, statusOf } from '../task/focus.ts';
import { endLabel } from '../task/next.ts';
import type { Step, Task } from '../task/types.ts';
import { wholeResult } from './step.ts';

/** Temporal takes payloads of 2 MB, and a codec can make one longer. */
const MOST_BYTES = 1024 * 1024;

export function stepsWanted({ steps }: Task, wanted: Following['results']): Step[] {
  return steps.filter(({ id, state }) => state === 'done' && (Array.isArray(wanted) ? wanted.includes(id) : wanted));
}

/** For a task that has ended. */
export function newsOf(task: Task, wanted: Following['results'], config: TemporalConfig): News {
  const { id, ending, erasure } = task;
  const [status, partial] = [statusOf(task), isPartial(task)];
  const details = { id, status, reason: ending?.reason, partial };
  if (status !== 'completed') {
    const type = status === 'failed' ? 'TaskFailed' : 'TaskStopped';
    return { kind: 'failure', type, message: `${endLabel(task)}. Belayer has the report of ${id}.`, details };
  }
  const unavailable = (why: string): News => {
    const message = `The task ${id} completed, but its results ${why}`;
    return { kind: 'failure', type: 'ResultsUnavailable', message, details };
  };
  if (!config.results && wanted !== false)
    return unavailable('are no longer given to workflows. Set temporal.results.');
  if (erasure && wanted !== false)
    return unavailable('were erased when its undo period ended. Ask again without results.');
  const results = Object.fromEntries(stepsWanted(task, wanted).map((step) => [step.id, wholeResult(task, step)]));
  if (new TextEncoder().encode(JSON.stringify(results)).length > MOST_BYTES) {
    return unavailable('are over 1 MiB. Ask again with a list of step ids as results, or read them over HTTP.');
  }
  return { kind: 'completed', outcome: { status, partial, results } };
}
