import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { CancelResult, TaskView } from '../../core/view/schema.ts';
import { Notice } from '../parts/notice.tsx';
import { client } from '../session.ts';
import { useRollback } from './rollback.tsx';

function Cancelled({ outcome }: { outcome: CancelResult['outcome'] | undefined }): VNode | null {
  if (outcome === undefined) return null;
  return (
    <div role="alert">
      {outcome === 'cancelled' ? (
        <Notice tone="info" icon="check" title="Cancelled in time. No further step will run." />
      ) : (
        <Notice tone="bad" title="Too late to cancel">
          <p>The task had ended, or a call was already under way. Any later steps are stopped.</p>
        </Notice>
      )}
    </div>
  );
}

interface Cancelling {
  cancel: () => Promise<void>;
  rollbackChoice: VNode | null;
  /** Whether it came in time. Shown apart from the form, which is gone once the task stops. */
  answer: VNode;
}

export function useCancel(task: TaskView): Cancelling {
  const [outcome, setOutcome] = useState<CancelResult['outcome']>();
  const [rollback, rollbackChoice] = useRollback(task);
  return {
    cancel: async () => setOutcome((await client.cancel(task.id, { rollback })).outcome),
    rollbackChoice,
    answer: <Cancelled outcome={outcome} />,
  };
}
