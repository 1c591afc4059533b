import type { VNode } from 'preact';
import { hasEnded, type TaskView } from '../../core/view/schema.ts';
import { useAct } from '../act.ts';
import { Button } from '../parts/button.tsx';
import { Failure } from '../parts/notice.tsx';
import { useCancel } from './cancel.tsx';

/** Cancels a task outside a cancel window. */
export function Stop({ task, reload }: { task: TaskView; reload: () => void }): VNode {
  const act = useAct(reload);
  const { cancel, rollbackChoice, answer } = useCancel(task);
  return (
    <>
      {!hasEnded(task) && task.status !== 'staged' && task.status !== 'rolling_back' && (
        <details>
          <summary>Stop this task</summary>
          <div class="card stack">
            <p>No further step runs, and any open request is withdrawn.</p>
            {rollbackChoice}
            <div class="pair">
              <Button disabled={act.isBusy} onPress={() => act.run(cancel)}>
                Cancel the task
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
