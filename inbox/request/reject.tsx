import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { REPLANS } from '../../core/view/words.ts';
import { Button } from '../parts/button.tsx';
import { Field } from '../parts/field.tsx';
import { useRollback } from '../task/rollback.tsx';
import type { ModeProps } from './form.tsx';

export function Reject({ task, decide, isBusy, go }: ModeProps): VNode {
  const [reason, setReason] = useState('');
  const [rollback, rollbackChoice] = useRollback(task);
  return (
    <>
      <Field
        label="Reason (optional)"
        hint={task.goal === null ? 'The requester is told, so say what would be right instead.' : REPLANS}
        rows={3}
        value={reason}
        onValue={setReason}
      />
      {rollbackChoice}
      {/* Reject stays on the left, so that a hurried second click never lands on Approve. */}
      <div class="pair">
        <Button
          strong
          guarded
          disabled={isBusy}
          onPress={() => decide({ action: 'reject', reason: reason.trim() || undefined, rollback })}
        >
          Reject
        </Button>
        <Button onPress={() => go('start')}>Back</Button>
      </div>
    </>
  );
}
