import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { visibleLine } from '../../core/values/visible.ts';
import { offerFor, whyClosed } from '../../core/view/offers.ts';
import { useAct } from '../act.ts';
import { Button } from '../parts/button.tsx';
import { Refused } from '../parts/notice.tsx';
import { LeadsTo } from '../parts/offer.tsx';
import { Countdown } from '../parts/time.tsx';
import { client, serverNow } from '../session.ts';
import { useCancel } from './cancel.tsx';
import type { TaskProps } from './watch.ts';

interface Props extends TaskProps {
  /** Left out beside a decision, where Release would appear under the finger that approved. */
  canRelease?: boolean;
}

export function CancelWindow(props: Props): VNode {
  const { task, outlook, reload, canRelease } = props;
  const act = useAct(reload);
  const [held, setHeld] = useState<string>();
  const { offer, rollbackChoice, cancel, isBusy, answer } = useCancel(props);
  // A batch shares one window.
  const staged = task.plan.steps.filter(({ status }) => status === 'staged');
  const [step] = staged;
  const releasing = canRelease && held !== step?.id ? offerFor(outlook, 'release') : undefined;
  const release = async (id: string): Promise<void> => {
    const { plan } = await client.release(task.id, { step: id });
    const runsAt = plan.steps.find((each) => each.id === id)?.runs_at;
    if (runsAt && Date.parse(runsAt) > serverNow() + 2000) setHeld(id);
  };
  return (
    <>
      {step?.runs_at && (
        <section key={step.id} class="window warn stack" aria-label="Cancel window">
          <div>
            <Countdown until={step.runs_at} />
            <p>
              until this runs, unless it is cancelled:{' '}
              <strong>{visibleLine(staged.map(({ summary }) => summary).join('; '))}</strong>
            </p>
          </div>
          {held === step.id && <p role="status">Released, but its cooling-off period cannot be shortened.</p>}
          {rollbackChoice}
          {offer ? (
            <div class="pair">
              <Button guarded={!canRelease} isBusy={isBusy || act.isBusy} onPress={() => cancel(step.id)}>
                Cancel
              </Button>
              {releasing && (
                <Button guarded isBusy={isBusy || act.isBusy} onPress={() => act.run(() => release(step.id))}>
                  Release now
                </Button>
              )}
            </div>
          ) : (
            <p>You cannot cancel it. {whyClosed(outlook, 'cancel')}</p>
          )}
          <LeadsTo offer={offer} title="If you cancel" />
          <LeadsTo offer={releasing} title="If you release it" />
        </section>
      )}
      {answer}
      <Refused refusal={act.failure} />
    </>
  );
}
