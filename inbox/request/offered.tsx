// The parts of a decision's form that are there only if the server would take the action from this person.
import type { VNode } from 'preact';
import type { Offer, Outlook } from '../../core/api/outlook.ts';
import { offerFor, whyClosed } from '../../core/view/offers.ts';
import { Button } from '../parts/button.tsx';
import { Notice } from '../parts/notice.tsx';
import type { ModeProps } from './form.tsx';

export function RejectButton({
  request,
  outlook,
  go,
  label = 'Reject…',
}: ModeProps & { label?: string }): VNode | null {
  if (!offerFor(outlook, 'reject')) return null;
  return (
    <Button strong={request.recommended === 'reject'} onPress={() => go('reject')}>
      {label}
    </Button>
  );
}

/** Why the person cannot take the action, if they cannot. */
export function Barred({ outlook, action }: { outlook: Outlook; action: Offer['action'] }): VNode | null {
  const why = whyClosed(outlook, action);
  return why === undefined ? null : <Notice tone="info" title={why} />;
}
