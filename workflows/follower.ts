// The child by which a team's workflow runs a task. The task has a workflow of its own, which can have several runs
// and outlive this one. So this one only submits or joins, and then asks the ledger until the task has ended.
import {
  ApplicationFailure,
  CancellationScope,
  CancelledFailure,
  condition,
  continueAsNew,
  setCurrentDetails,
  setDefaultSignalHandler,
  startChild,
  workflowInfo,
} from '@temporalio/workflow';
import { WORKFLOW_TYPE, type Joined, type ParentRun, type TaskOutcome } from '../core/protocol.ts';
import { bookkeeping, failWithCause } from './activities.ts';

/** The task wakes its followers when it ends. This is in case that wake is lost. */
const AWAITED_MS = 3_600_000;
/** How often it looks at a run of the parent that it is no child of. */
const PASSED_ON = { firstMs: 2000, longestMs: 300_000 };

export function runTask(input: unknown): Promise<TaskOutcome> {
  const heard = { isWoken: false, isCancelled: false };
  setDefaultSignalHandler(() => void (heard.isWoken = true));
  CancellationScope.current().cancelRequested.catch(() => Object.assign(heard, { isWoken: true, isCancelled: true }));
  // A cancel is passed on to the task, whose rollback is then waited for.
  return CancellationScope.nonCancellable(async () => {
    const parent = workflowInfo().parent as ParentRun;
    const joined = await bookkeeping('Submit or join the task').join(input, parent).catch(failWithCause);
    const following = { id: joined.id, results: joined.results };
    show(joined);
    let mustWake = !(await startTask(joined));
    for (let pauseMs = PASSED_ON.firstMs; ; mustWake = false) {
      heard.isWoken = false;
      const { isCancelled } = heard;
      const news = await bookkeeping('Ask how the task stands')
        .follow(following, parent, { isCancelled, mustWake })
        .catch(failWithCause);
      if (news.kind === 'completed') return news.outcome;
      if (news.kind === 'failure') {
        if (isCancelled && news.type === 'TaskStopped') throw new CancelledFailure(news.message);
        throw ApplicationFailure.nonRetryable(news.message, news.type, news.details);
      }
      if (isCancelled && news.standing === 'awaited') throw new CancelledFailure('Another child follows the task now.');
      const isPassedOn = news.standing === 'passed_on' || news.standing === 'cancelling';
      await condition(() => heard.isWoken, isPassedOn ? pauseMs : AWAITED_MS, {
        summary: `Wait for the task ${joined.id} to end`,
      });
      if (isPassedOn) pauseMs = Math.min(pauseMs * 2, PASSED_ON.longestMs);
      // A new run would not know of a cancel that this one has yet to pass on.
      const mayGoOn = !heard.isCancelled || (isCancelled && isPassedOn);
      if (workflowInfo().continueAsNewSuggested && mayGoOn)
        return continueAsNew<typeof runTask>({ ...following, resume: true });
    }
  });
}

/** As a child, so that the Temporal UI leads from the parent down to the task. False if it was not started here. */
async function startTask({ id, start }: Joined): Promise<boolean> {
  if (!start) return false;
  return startChild(WORKFLOW_TYPE, {
    workflowId: id,
    workflowIdReusePolicy: 'REJECT_DUPLICATE',
    parentClosePolicy: 'ABANDON',
    args: [start.input],
    staticSummary: start.summary,
  }).then(
    () => true,
    () => false,
  );
}

function show({ id, link }: Joined): void {
  const workflow = `/namespaces/${encodeURIComponent(workflowInfo().namespace)}/workflows/${encodeURIComponent(id)}`;
  const inbox = link === null ? '' : `, or [open it in the inbox](<${link}>)`;
  setCurrentDetails(`It follows the task \`${id}\`. [See its steps in its own workflow](<${workflow}>)${inbox}.`);
}
