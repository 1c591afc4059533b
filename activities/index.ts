import { activityInfo, ApplicationFailure, heartbeat } from '@temporalio/activity';
import { isCustomised } from '../core/config/temporal.ts';
import { BelayerError } from '../core/errors/refusal.ts';
import { traceOf } from '../core/errors/trace.ts';
import {
  HEARTBEAT_MS,
  type Activities,
  type FollowerActivities,
  type Reply,
  type Turn,
  type WorkKind,
} from '../core/protocol.ts';
import { apply } from './apply.ts';
import { contextOf, sync, type Context, type Dependencies } from './context.ts';
import { follow, join } from './follow.ts';
import { open } from './open.ts';
import { plan } from './plan.ts';
import { prepare } from './prepare.ts';
import { settle } from './settle.ts';
import { signal } from './signal.ts';
import { answeredFor } from './strays.ts';

const WORK: Record<WorkKind, (context: Context) => Promise<Reply>> = {
  plan,
  prepare,
  apply: (context) => apply(context, 'apply'),
  settle,
  undo: (context) => apply(context, 'undo'),
};

const NO_TURN: Turn = { seen: 0, dispatch: 0 };

export function createActivities(dependencies: Dependencies): Activities & FollowerActivities {
  async function activity<Answer>(turn: Turn, work: (context: Context) => Promise<Answer>): Promise<Answer> {
    const context = contextOf(dependencies, turn);
    const beating = activityInfo().isLocal ? undefined : setInterval(heartbeat, HEARTBEAT_MS);
    try {
      return await answeredFor(context.log, { task: context.id }, () => work(context));
    } catch (error) {
      throw failureOf(context, error);
    } finally {
      clearInterval(beating);
    }
  }
  return {
    default: (turn, kind) => activity(turn, WORK[kind]),
    open: (input, turn) => activity(turn ?? NO_TURN, (context) => open(context, input)),
    sync: (turn, lost) => activity(turn, (context) => sync(context, lost)),
    signal: (turn, raw) => activity(turn, (context) => signal(context, raw)),
    plan: (turn) => activity(turn, plan),
    prepare: (turn) => activity(turn, prepare),
    apply: (turn) => activity(turn, WORK.apply),
    settle: (turn) => activity(turn, settle),
    undo: (turn) => activity(turn, WORK.undo),
    join: (...given) => activity(NO_TURN, (context) => join(context, ...given)),
    follow: (...given) => activity(NO_TURN, (context) => follow(context, ...given)),
  };
}

/** A failure goes into Temporal's history, and the message of an unforeseen error could hold content. */
function failureOf({ log, id, ledger }: Context, error: unknown): ApplicationFailure {
  if (error instanceof BelayerError && error.status < 500) {
    // Its problems can quote the workflow's own input. A codec encodes details but not messages, and a trace copies those.
    const { problems, refusal, code } = error;
    if (problems.length === 0 || !isCustomised(ledger.settings.temporal))
      return ApplicationFailure.nonRetryable(error.message.slice(0, 20_000), code);
    const message = `${refusal.message} This failure's details have the place, the cause and the remedy.`;
    return ApplicationFailure.nonRetryable(message, code, { problems });
  }
  if (error instanceof BelayerError) {
    log.warn({ task: id, code: error.code }, error.refusal.message);
    return ApplicationFailure.retryable(error.refusal.message, error.code);
  }
  log.error({ task: id, ...traceOf(error) }, 'An activity failed.');
  return ApplicationFailure.retryable("An unforeseen error. The worker's log says where.", 'internal');
}
