import { ApplicationFailure, CancelledFailure, getExternalWorkflowHandle } from '@temporalio/workflow';
import { WAKE_SIGNAL, type Directive, type Progress } from '../core/protocol.ts';
import type { Board } from './board.ts';

export type Result = Pick<Progress, 'status'>;

/** One of them may have closed already, as when its parent was terminated. */
export async function wakeAll(followers: readonly string[]): Promise<void> {
  await Promise.allSettled(followers.map((id) => getExternalWorkflowHandle(id).signal(WAKE_SIGNAL)));
}

export function finish({ failed, label }: Directive & { kind: 'finish' }, board: Board, isCancelled: boolean): Result {
  const { status } = board.progress;
  board.publish();
  if (failed) throw ApplicationFailure.nonRetryable(label, 'TaskFailed');
  if (isCancelled && status === 'stopped') throw new CancelledFailure(label);
  return { status };
}
