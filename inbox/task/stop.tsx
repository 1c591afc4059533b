import type { VNode } from 'preact';
import { hasEnded, type TaskView } from '../../core/api/views.ts';
import { useAct } from '../act.ts';
import { Button } from '../parts/button.tsx';
import { Failure } from '../parts/notice.tsx';
import { useCancel } from './cancel.tsx';

function isUndoing({ status, request }: TaskView): boolean {
  return status === 'rolling_back' || request?.kind === 'undo_failed' || request?.phase === 'undo';
}

/** Cancels a task outside a cancel window, or stops its undos. */
export function Stop({ task, reload }: { task: TaskView; reload: () => void }): VNode {
  const act = useAct(reload);
  const { cancel, rollbackChoice, answer } = useCancel(task);
  const undoing = isUndoing(task);
  return (
    <>
      {!hasEnded(task) && task.status !== 'staged' && (
        <details key={undoing}>
          <summary>{undoing ? 'Stop undoing' : 'Stop this task'}</summary>
          <div class="card stack">
            <p>
              {undoing
                ? 'This stops the undos that a person asked for and that have not begun.'
                : 'This stops the steps that have not begun.'}
            </p>
            {!undoing && rollbackChoice}
            <div class="pair">
              <Button disabled={act.isBusy} onPress={() => act.run(() => cancel(undoing ? { rollback: false } : {}))}>
                {undoing ? 'Stop the undos' : 'Cancel the task'}
              </Button>
            </div>
          </div>
        </details>
      )}
      {answer}
      <Failure refusal={act.failure} />
    </>
  );
}
