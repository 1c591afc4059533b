import { ApplicationFailure, CancelledFailure } from '@temporalio/workflow';
import type { Directive, Progress } from '../core/protocol.ts';
import type { Board } from './board.ts';

export type Result = Pick<Progress, 'status'>;

export function finish({ failed, label }: Directive & { kind: 'finish' }, board: Board, isCancelled: boolean): Result {
  const { status } = board.progress;
  board.publish();
  if (failed) throw ApplicationFailure.nonRetryable(label, 'TaskFailed');
  if (isCancelled && status === 'stopped') throw new CancelledFailure(label);
  return { status };
}
