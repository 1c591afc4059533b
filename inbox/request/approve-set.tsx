// The decision on a set. While any item is ticked, no button here approves the request as it stands.
import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { SetReview } from '../../core/api/sets.ts';
import { count, listed } from '../../core/values/prose.ts';
import { visibleLine } from '../../core/values/visible.ts';
import { offerFor, whyClosed } from '../../core/view/offers.ts';
import { useLoad } from '../load.ts';
import { Button } from '../parts/button.tsx';
import { Failure, Notice } from '../parts/notice.tsx';
import { LeadsTo } from '../parts/offer.tsx';
import { client } from '../session.ts';
import { usePicking } from '../set/picking.ts';
import { cannotRun, remainderOf } from '../set/remainder.ts';
import { useApproval } from './approval.tsx';
import { YesOrNo } from './approve.tsx';
import type { ModeProps } from './form.tsx';
import { Barred, RejectButton } from './offered.tsx';

const MOST_NAMED = 10;

const sizeOf = (size: { count: number; amount: string | null }): string =>
  count(size.count, 'item') + (size.amount === null ? '' : `, ${size.amount} in all`);

/** For a button whose press replaces the form that it is in. The focus goes to the form's title, never to a control. */
const keepingFocus = (press: () => void) => (): void => {
  press();
  document.querySelector<HTMLElement>('.decide h2')?.focus();
};

function Whole(props: ModeProps & { set: SetReview }): VNode {
  const { set } = props;
  return (
    <>
      <p>
        <strong>{sizeOf(set)}.</strong>
        {set.cannot_run > 0 && ` Another ${set.cannot_run} cannot run, and will count as failed.`}
      </p>
      <YesOrNo {...props} yes={set.count > 1 ? `Approve all ${set.count}` : 'Approve'} />
    </>
  );
}

function Blocked(props: ModeProps & { set: SetReview }): VNode {
  const { listing, ticks } = usePicking();
  const { cannot_run: blocked, max_failures: most } = props.set;
  const tick = keepingFocus(() => ticks.set(listing.items.filter(cannotRun), true));
  return (
    <>
      <p>
        {count(blocked, 'item')} cannot run, and the set allows {count(most, 'failure')}. The rest can be approved
        without {blocked === 1 ? 'it' : 'them'}.
      </p>
      <div class="pair">
        <RejectButton {...props} />
        <Button disabled={!listing.isWhole} onPress={tick}>
          Leave out the {blocked} that cannot run…
        </Button>
      </div>
    </>
  );
}

function Rest(props: ModeProps & { set: SetReview }): VNode {
  const { request, set, isBusy } = props;
  const { listing, ticks, ticked, leaveOut } = usePicking();
  const rest = useMemo(() => remainderOf(request, listing.items, ticks.positions), [listing, ticks.positions]);
  const { fields, approval } = useApproval(request, rest.phrase);
  const keys = ticked.map(({ key }) => key);
  const { value: outlook, failure } = useLoad(
    async () => (keys.length > 0 ? client.outlook(request.task, { items: keys }) : null),
    keys,
  );
  const offer = outlook ? offerFor(outlook, 'approve') : undefined;
  const canApprove = rest.count > 0 && !(outlook && whyClosed(outlook, 'approve'));
  const only = (): void => leaveOut({ keys, rest, approval: undefined });
  if (!listing.isWhole) return <p class="muted">The new total is known once all the items are loaded.</p>;
  return (
    <>
      <div role="status">
        <Notice tone="info" title={rest.count > 0 ? `That leaves ${sizeOf(rest)}` : 'That leaves nothing to run'}>
          <p>
            Left out: {visibleLine(listed(keys, MOST_NAMED))}.{rest.count !== set.count && ` It was ${sizeOf(set)}.`}
          </p>
          {rest.items.length > rest.count && !rest.mustLeaveOut && (
            <p>Another {rest.items.length - rest.count} cannot run, and will count as failed.</p>
          )}
          {rest.count === 0 && <p>The plan goes on to its later steps. To stop it, reject instead.</p>}
          {request.votes.length > 0 && <p>The approval by {request.votes.join(', ')} no longer counts.</p>}
        </Notice>
      </div>
      {rest.mustLeaveOut ? (
        <Blocked {...props} />
      ) : (
        <>
          {outlook && rest.count > 0 && <Barred outlook={outlook} action="approve" />}
          {canApprove && <LeadsTo offer={offer} title="If you approve the rest" />}
          <Failure refusal={failure} />
          {canApprove && fields}
          <div class="pair">
            <RejectButton {...props} />
            <Button
              guarded
              disabled={canApprove && !(approval && offer)}
              isBusy={isBusy}
              onPress={canApprove ? () => leaveOut({ keys, rest, approval }) : only}
            >
              Leave out {keys.length}
              {canApprove && ` and approve ${rest.count}`}
            </Button>
          </div>
        </>
      )}
      <div class="row quiet">
        {canApprove && !rest.mustLeaveOut && (
          <Button guarded isBusy={isBusy} onPress={only}>
            Leave out, and decide later
          </Button>
        )}
        <Button disabled={isBusy} onPress={keepingFocus(ticks.clear)}>
          Untick all
        </Button>
      </div>
    </>
  );
}

export function ApproveSet(props: ModeProps & { set: SetReview }): VNode {
  const hasTicks = usePicking().ticks.positions.size > 0;
  if (!offerFor(props.outlook, 'edit')) return <Whole {...props} />;
  if (hasTicks) return <Rest {...props} />;
  return props.set.must_leave_out ? <Blocked {...props} /> : <Whole {...props} />;
}
