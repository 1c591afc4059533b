import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { TaskView } from '../../core/api/views.ts';
import { visibleLine } from '../../core/values/visible.ts';
import { useAct } from '../act.ts';
import { Button } from '../parts/button.tsx';
import { Failure } from '../parts/notice.tsx';
import { Countdown } from '../parts/time.tsx';
import { client, serverNow } from '../session.ts';
import { useCancel } from './cancel.tsx';

interface Props {
  task: TaskView;
  reload: () => void;
  /** Left out beside a decision, where Release would appear under the finger that approved. */
  canRelease?: boolean;
}

export function CancelWindow({ task, reload, canRelease }: Props): VNode {
  const act = useAct(reload);
  const [held, setHeld] = useState<string>();
  const { cancel, rollbackChoice, answer } = useCancel(task);
  // A batch shares one window.
  const staged = task.plan.steps.filter(({ status }) => status === 'staged');
  const [step] = staged;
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
          <div class="pair">
            <Button
              guarded={!canRelease}
              disabled={act.isBusy}
              onPress={() => act.run(() => cancel({ step: step.id }))}
            >
              Cancel
            </Button>
            {canRelease && (
              <Button guarded disabled={act.isBusy || held === step.id} onPress={() => act.run(() => release(step.id))}>
                Release now
              </Button>
            )}
          </div>
        </section>
      )}
      {answer}
      <Failure refusal={act.failure} />
    </>
  );
}
