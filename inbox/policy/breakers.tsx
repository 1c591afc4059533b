import type { VNode } from 'preact';
import type { BreakerView } from '../../core/api/policy-views.ts';
import { RESTORE, restoredBy } from '../../core/view/words.ts';
import { useLoad } from '../load.ts';
import { Badge, Meter } from '../parts/badge.tsx';
import { Facts } from '../parts/facts.tsx';
import { Empty, Loaded, Page } from '../parts/page.tsx';
import { Moment } from '../parts/time.tsx';
import { client } from '../session.ts';
import { PolicyCard } from './card.tsx';

interface Props {
  breaker: BreakerView;
  reload: () => void;
}

/** It is listed only while it is tripped. */
function Restore({ breaker, reload }: Props): VNode {
  const { id, tripped_at: trippedAt } = breaker;
  const action = { label: 'Reset, and release the calls', work: () => client.resetBreaker(id), after: reload };
  return (
    <PolicyCard title={id} badge={<Badge tone="bad">Tripped</Badge>} action={breaker.may_reset && action}>
      <p>{RESTORE.cause}</p>
      <Facts
        facts={[
          ['Holds', <a href="#/tasks?status=halted">{RESTORE.holds}</a>],
          ['Since', trippedAt && <Moment time={trippedAt} />],
          ['How', restoredBy(breaker)],
        ]}
      />
      <p>
        {RESTORE.advice} {RESTORE.sequel}
      </p>
    </PolicyCard>
  );
}

function Breaker({ breaker, reload }: Props): VNode {
  const { id, tripped_at: trippedAt } = breaker;
  const isTripped = breaker.status === 'tripped';
  const counted = (seen: number | null, most: number | null): VNode | null =>
    most === null || seen === null ? null : (
      <>
        {seen} of {most}
        <Meter share={seen / most} />
      </>
    );
  const action = isTripped
    ? { label: 'Reset, and let its steps go on', work: () => client.resetBreaker(id), after: reload }
    : { label: 'Trip, and halt its tools', work: () => client.tripBreaker(id), after: reload };
  return (
    <PolicyCard
      title={id}
      badge={<Badge tone={isTripped ? 'bad' : 'good'}>{isTripped ? 'Tripped' : 'Not tripped'}</Badge>}
      action={(breaker.may_trip || breaker.may_reset) && action}
    >
      <p>It {breaker.summary}.</p>
      <Facts
        facts={[
          ['Tools', breaker.tools.join(', ') || 'None'],
          ['Calls', counted(breaker.calls, breaker.max_calls)],
          ['Failures', counted(breaker.failures, breaker.max_failures)],
          ['Tripped', isTripped && trippedAt && <Moment time={trippedAt} />],
          ['By', isTripped && (breaker.tripped_by ?? 'A spike')],
          ['Holds', isTripped && <a href="#/tasks?status=halted">Halted tasks</a>],
        ]}
      />
    </PolicyCard>
  );
}

export function BreakersPage(): VNode {
  const loading = useLoad(() => client.breakers(), null, 'poll');
  return (
    <Page title="Breakers" lead="A tripped breaker halts its tools in every task until an operator resets it.">
      <Loaded from={loading}>
        {({ items }) =>
          items.length === 0 ? (
            <Empty title="No breakers">The policy sets none.</Empty>
          ) : (
            <ul class="cards">
              {items.map((breaker) => {
                const Card = breaker.id === RESTORE.id ? Restore : Breaker;
                return <Card key={breaker.id} breaker={breaker} reload={loading.reload} />;
              })}
            </ul>
          )
        }
      </Loaded>
    </Page>
  );
}
