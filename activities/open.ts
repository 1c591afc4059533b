import { activityInfo } from '@temporalio/activity';
import { TEMPORAL_ID, type Actor } from '../core/actor.ts';
import { BelayerError, refuse } from '../core/errors/refusal.ts';
import { refusalOfPayload } from '../core/plan/bounds.ts';
import { UNREADABLE, type Reply } from '../core/protocol.ts';
import { checkSubmission } from '../core/task/intake/submission.ts';
import { next } from '../core/task/next.ts';
import { markOf, seenIn } from '../core/task/restore/marks.ts';
import { isObject } from '../core/values/json.ts';
import { submit } from '../ledger/tasks/submit.ts';
import { sync, taskOf, type Context } from './context.ts';
import { plan } from './plan.ts';

export const TEMPORAL: Actor = { id: TEMPORAL_ID, kind: 'service', roles: [], via: 'temporal', verified: false };

/** Well within this activity's own time limit. */
const QUICK_MS = 90_000;

/** A run's first activity. Unless Belayer started the run, its input is a submission. */
export async function open(context: Context, input: unknown): Promise<Reply> {
  if (isObject(input) && input.resume === true) return begin(context);
  const given = submissionIn(input);
  if (given.id !== undefined && given.id !== context.id) {
    refuse(
      'bad_request',
      "The input's id differs from the workflow's.",
      'Leave it out: the workflow id is the task id.',
    );
  }
  const { ledger, id } = context;
  const submitted = await checkSubmission({ ...given, id }, ledger.settings);
  // The id may have had a run before, of which a restored ledger knows nothing.
  const earlier = await context.earlierMarks(id, activityInfo().workflowExecution?.runId ?? '');
  const { task, now, created } = await submit(ledger, submitted, TEMPORAL);
  const marks =
    earlier.length > 0 ? seenIn(earlier) : { ...context.marks, own: created ? markOf(task, now) : undefined };
  return begin({ ...context, marks });
}

/** A workflow's input, if it has the outline of a submission. */
export function submissionIn(input: unknown): Record<string, unknown> {
  const refused = refusalOfPayload(input);
  if (refused) throw new BelayerError(refused);
  if (input === UNREADABLE) {
    const remedy = 'Give JSON. If it is encoded, give Belayer the same codec, as temporal.dataConverter in its config.';
    refuse('bad_request', 'The input is not JSON.', remedy);
  }
  if (!isObject(input))
    refuse('bad_request', 'The input is not a JSON object.', 'Give {"user": "…", "plan": {"steps": […]}}.');
  if (input.user === undefined) refuse('bad_request', 'The input has no user.', 'Add "user": whom the task is for.');
  return input;
}

async function begin(context: Context): Promise<Reply> {
  const { task, now } = await taskOf(context);
  const first = next(task, now);
  if (first.kind !== 'plan' || !first.local || first.timeoutMs > QUICK_MS) return sync(context);
  // If it fails here, it gets an activity of its own, between whose tries signals are heard.
  return plan({ ...context, dispatch: first.dispatch }).catch(() => sync(context));
}
