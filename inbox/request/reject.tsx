import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { waysOf } from '../../core/view/offers.ts';
import { Button } from '../parts/button.tsx';
import { Field } from '../parts/field.tsx';
import { LeadsTo, useWay } from '../parts/offer.tsx';
import type { ModeProps } from './form.tsx';

export function Reject({ outlook, decide, isBusy, go }: ModeProps): VNode {
  const [reason, setReason] = useState('');
  const { offer, choice } = useWay(waysOf(outlook, 'reject', reason.trim() !== ''));
  const mayReplan = outlook.open.some(({ with_reason }) => with_reason);
  return (
    <>
      <Field
        label="Reason (optional)"
        hint={
          mayReplan
            ? 'With a reason, the planner may propose another way.'
            : 'The requester is told, so say what would be right instead.'
        }
        rows={3}
        value={reason}
        onValue={setReason}
      />
      {choice}
      <LeadsTo offer={offer} title="If you reject" />
      {/* Reject stays on the left, so that a hurried second click never lands on Approve. */}
      <div class="pair">
        <Button
          strong
          guarded
          disabled={!offer}
          isBusy={isBusy}
          onPress={() => decide({ action: 'reject', reason: reason.trim() || undefined, rollback: offer?.rollback })}
        >
          Reject
        </Button>
        <Button onPress={() => go('start')}>Back</Button>
      </div>
    </>
  );
}
