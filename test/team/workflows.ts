// The workflows of a team that calls Belayer.
import {
  ApplicationFailure,
  CancellationScope,
  condition,
  continueAsNew,
  executeChild,
  isCancellation,
  proxyActivities,
  setDefaultSignalHandler,
  workflowInfo,
} from '@temporalio/workflow';
import { definePlan, runTask, type TaskInput } from '../../client/workflow.ts';

function signalled() {
  let count = 0;
  setDefaultSignalHandler(() => void (count += 1));
  return condition(() => count > 0);
}

export const plain = (input: TaskInput) => runTask(input);

export const caught = (input: TaskInput) =>
  runTask(input).catch(({ type, message, nonRetryable, details }: ApplicationFailure) => ({
    type,
    message,
    nonRetryable,
    details,
  }));

export const writes = async (note: string) =>
  definePlan((p) => p.step('any', { body: p.text`${note} ${p.assume<string>(p.step('other', {}))}` }));

/** At a signal it cancels the task alone, and goes on. */
export async function givesUp(input: TaskInput) {
  const scope = new CancellationScope();
  void signalled().then(() => scope.cancel());
  return scope.run(() => runTask(input)).catch((error: unknown) => (isCancellation(error) ? 'gave up' : error));
}

/** At a signal its first run goes over into a second. That one joins the task if told to, and else ends at a signal. */
export async function movesOn(input: TaskInput, how: 'retry' | 'continue', joins: boolean): Promise<unknown> {
  if (workflowInfo().continuedFromExecutionRunId) return joins ? runTask(input) : signalled();
  void runTask(input);
  await signalled();
  if (how === 'retry') throw ApplicationFailure.retryable('Try again.');
  return continueAsNew<typeof movesOn>(input, how, joins);
}

/** As in another language: by the names alone, and with Temporal's default of terminating a child with its parent. */
export const byName = (input: unknown, workflowId?: string) =>
  executeChild('runTask', { workflowId, taskQueue: 'belayer', args: [input] });

export const asTask = (id: string, input: unknown) =>
  executeChild('task', { workflowId: id, taskQueue: 'belayer', args: [input] });

/** Asks Belayer's activity for a task's results in its true parent's name. */
export function forges(id: string, workflowId: string) {
  const { follow } = proxyActivities({
    taskQueue: 'belayer',
    startToCloseTimeout: '10s',
    retry: { maximumAttempts: 1 },
  });
  return follow!({ id, results: true }, { workflowId, runId: '' }, {});
}
