import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { hasEnded, type CancelResult, type TaskView } from '../../core/view/schema.ts';
import { useAct } from '../act.ts';
import { Button } from '../parts/button.tsx';
import { Failure } from '../parts/notice.tsx';
import { client } from '../session.ts';
import { Cancelled } from './cancel-window.tsx';
import { useRollback } from './rollback.tsx';

/** Cancels a task outside a cancel window. */
export function Stop({ task, reload }: { task: TaskView; reload: () => void }): VNode {
  const act = useAct(reload);
  const [outcome, setOutcome] = useState<CancelResult['outcome']>();
  const [rollback, rollbackChoice] = useRollback(task);
  const cancel = async (): Promise<void> => setOutcome((await client.cancel(task.id, { rollback })).outcome);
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
      <Cancelled outcome={outcome} />
      <Failure refusal={act.failure} />
    </>
  );
}
