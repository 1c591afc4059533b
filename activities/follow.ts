// The work of a follower. Its parent's name decides what it may read, so only Belayer's own workflows are answered:
// any workflow can put an activity on Belayer's task queue, but not a local one.
import { z } from 'zod';
import { SYSTEM } from '../core/actor.ts';
import { check, problem, quote, suggest } from '../core/errors/problem.ts';
import { BelayerError, invalid, orRefuse, refuse } from '../core/errors/refusal.ts';
import {
  FOLLOWER_TYPE,
  WORKFLOW_TYPE,
  type FollowerActivities,
  type Following,
  type Joined,
  type News,
  type ParentRun,
} from '../core/protocol.ts';
import { checkSubmission, type Submitted } from '../core/task/intake/submission.ts';
import { itemsOf } from '../core/task/pages.ts';
import { NO_TASK } from '../core/task/transition.ts';
import type { Task } from '../core/task/types.ts';
import { stepIdSchema, taskIdSchema } from '../core/values/ids.ts';
import { isObject } from '../core/values/json.ts';
import { linkTo } from '../core/view/link.ts';
import { newsOf, stepsWanted } from '../core/view/outcome.ts';
import { loadLarge } from '../ledger/large/load.ts';
import { run } from '../ledger/run.ts';
import { readTask } from '../ledger/tasks/store.ts';
import { submit } from '../ledger/tasks/submit.ts';
import type { Context } from './context.ts';
import { submissionIn, TEMPORAL } from './open.ts';

const followingSchema = z.object({
  id: taskIdSchema,
  results: z
    .union([z.boolean(), z.array(stepIdSchema)], { error: 'This names no results.\nGive true, or a list of step ids.' })
    .default(false),
});

export async function join(context: Context, input: unknown, parent: ParentRun | undefined): Promise<Joined> {
  const { ledger, publicUrl } = context;
  admit(context);
  if (!parent) {
    const remedy = `Start it as a child workflow, or start the workflow ${WORKFLOW_TYPE} in its place.`;
    refuse('bad_request', `${FOLLOWER_TYPE} has no parent workflow.`, remedy);
  }
  const isResumed = isObject(input) && input.resume === true;
  const { results: _, ...body } = isResumed ? input : submissionIn(input);
  if (body.id === undefined) {
    refuse(
      'bad_request',
      'The input has no id.',
      "Add one that is the same in each of the parent's runs, such as refund-O1.",
    );
  }
  const following = orRefuse(check(followingSchema, input), 'bad_request', 'The input');
  const { id } = following;
  if (id === parent.workflowId) {
    refuse(
      'bad_request',
      "The task's id is the parent workflow's own.",
      'A task is a workflow too, so give it another id.',
    );
  }
  const joined = { ...following, link: publicUrl === undefined ? null : linkTo(publicUrl, 'tasks', id) };
  if (isResumed) return joined;

  if (following.results !== false && !ledger.settings.temporal.results) {
    const remedy = "Set temporal.results to true in Belayer's config, or leave results out.";
    refuse('forbidden', 'The config does not give results to Temporal workflows.', remedy);
  }
  const submitted = await checkSubmission(body, ledger.settings);
  checkNames(following, submitted);
  const follower = { id: context.id, run: parent.runId };
  const { task, created } = await submit(
    ledger,
    { ...submitted, parent: { workflow: parent.workflowId, followers: [follower] } },
    TEMPORAL,
  );
  if (created) return { ...joined, start: context.startOf(task) };
  await run(ledger, id, { type: 'join', follower }, SYSTEM);
  return joined;
}

export async function follow(
  context: Context,
  ...[following, parent, { isCancelled, mustWake }]: Parameters<FollowerActivities['follow']>
): Promise<News> {
  const { ledger } = context;
  admit(context);
  const task = await ownTask(context, following.id, parent);
  if (task.stage === 'ended') {
    const steps = stepsWanted(task, following.results);
    await loadLarge(ledger, [
      ...steps,
      ...task.steps.filter(({ set }) => set),
      ...steps.flatMap((step) => itemsOf(task, step).flat()),
    ]);
    return newsOf(task, following.results, ledger.settings.temporal);
  }
  if (mustWake) {
    // If another application's workflow has its id, this ends the task, and no workflow is there to say so.
    await context.wakeNow(task);
    return follow(context, following, parent, { isCancelled, mustWake: false });
  }
  return { kind: 'live', standing: await context.heedParent(task, isCancelled ? context.id : undefined) };
}

function admit({ isLocal }: Context): void {
  if (!isLocal) refuse('forbidden', "This activity is Belayer's own.", `Start the child workflow ${FOLLOWER_TYPE}.`);
}

/** The steps of a recipe or a goal are not known yet. */
function checkNames({ results }: Following, { content }: Submitted): void {
  if (!Array.isArray(results) || content.authoring) return;
  const ids = content.steps.map(({ id }) => id);
  const problems = results.flatMap((name, index) =>
    ids.includes(name)
      ? []
      : [problem(['results', index], `The plan has no step ${quote(name)}.`, suggest(name, ids, 'steps'))],
  );
  if (problems.length > 0) throw new BelayerError(invalid('bad_request', 'The input', problems));
}

async function ownTask({ ledger }: Context, id: string, parent: ParentRun): Promise<Task> {
  const { task } = await readTask(ledger, id);
  if (task?.parent?.workflow !== parent.workflowId) throw new BelayerError(NO_TASK);
  return task;
}
