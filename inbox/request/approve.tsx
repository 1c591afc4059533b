import type { VNode } from 'preact';
import { isSatisfied } from '../../core/policy/approvers.ts';
import { isAboutHost } from '../../core/policy/flags.ts';
import { offerFor } from '../../core/view/offers.ts';
import { Button } from '../parts/button.tsx';
import { LeadsTo } from '../parts/offer.tsx';
import { useSession } from '../session.ts';
import { useApproval } from './approval.tsx';
import type { ModeProps } from './form.tsx';
import { Barred, RejectButton } from './offered.tsx';

/** What a yes leads to, the proof that it needs, and the two buttons. */
export function YesOrNo({ yes, ...props }: ModeProps & { yes: string }): VNode {
  const { request, outlook, decide, isBusy } = props;
  const { fields, approval } = useApproval(request, request.phrase);
  const offer = offerFor(outlook, 'approve');
  return (
    <>
      <Barred outlook={outlook} action="approve" />
      <LeadsTo offer={offer} title={request.kind === 'plan' ? 'If you start it' : 'If you approve'} />
      {offer && fields}
      <div class="pair">
        <RejectButton {...props} />
        {offer && (
          <Button guarded disabled={!approval} isBusy={isBusy} onPress={() => approval && decide(approval)}>
            {yes}
          </Button>
        )}
      </div>
    </>
  );
}

export function Approve(props: ModeProps): VNode {
  const { request, task, outlook, go } = props;
  const { kind, tier, flags, items } = request;
  // A grant stands for its maker's approval alone.
  const owners = { user: request.user, requestedBy: request.requested_by };
  const { principal } = useSession();
  const isAlone = items.length === 1 && isSatisfied([principal], request.approvers, owners);
  const rules = task.plan.steps.find(({ id }) => id === items[0]?.step)?.verdict.rules ?? [];
  const isCoverable = tier === 3 && flags.every(isAboutHost) && !rules.includes('after_untrusted');
  const isGrantable = isCoverable && isAlone && offerFor(outlook, 'approve') !== undefined;
  const label = kind === 'plan' ? 'Start the plan' : items.length > 1 ? `Approve all ${items.length}` : 'Approve';
  return (
    <>
      <YesOrNo {...props} yes={label} />
      {offerFor(outlook, 'edit') && (
        <div class="row quiet">
          <Button onPress={() => go('edit')}>Edit…</Button>
          {isGrantable && <Button onPress={() => go('allow')}>Always allow…</Button>}
        </div>
      )}
    </>
  );
}
