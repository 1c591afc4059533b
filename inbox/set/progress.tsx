// How far a set has come: a bar, the counts, the failures so far and, while it runs, a way to stop.
import type { VNode } from 'preact';
import type { StepView } from '../../core/api/steps.ts';
import { hasEnded } from '../../core/api/views.ts';
import { count } from '../../core/values/prose.ts';
import type { Shares } from '../../core/view/overview.ts';
import { describeCounts } from '../../core/view/words.ts';
import { Button } from '../parts/button.tsx';
import { Notice } from '../parts/notice.tsx';
import { LeadsTo } from '../parts/offer.tsx';
import { useCancel } from '../task/cancel.tsx';
import type { TaskProps } from '../task/watch.ts';
import { Remarks } from './remarks.tsx';
import { ITEM_TONES } from './row.tsx';

const PARTS = ['done', 'undone', 'failed', 'unknown', 'running', 'stopped', 'left_out'] as const;

/** It stands beside words that say the same. */
export function Bar({ counts }: { counts: Shares }): VNode {
  return (
    <span class="progress" aria-hidden="true">
      {PARTS.filter((status) => counts[status]).map((status) => (
        <i
          key={status}
          class={`${ITEM_TONES[status]} ${status}`}
          style={{ width: `${((counts[status] ?? 0) / counts.total) * 100}%` }}
        />
      ))}
    </span>
  );
}

export function Progress(props: TaskProps & { step: StepView }): VNode | null {
  const { task, step } = props;
  const { offer, cancel, rollbackChoice, isBusy, answer } = useCancel(props);
  const { counts, set, status } = step;
  if (!counts || !set || counts.total === 0) return null;
  const isRunning =
    status === 'applying' && counts.pending + counts.running > 0 && !hasEnded(task) && task.status !== 'rolling_back';
  return (
    <div class="stack">
      <div>
        <Bar counts={counts} />
        <p>
          <strong>{count(counts.total, 'item')}:</strong> {describeCounts(counts)}
        </p>
      </div>
      {/* Above the failures, so that it does not move away from the pointer as they come. */}
      {isRunning && offer && (
        <>
          <div class="row">
            <Button guarded isBusy={isBusy} onPress={() => cancel()}>
              Stop now
            </Button>
          </div>
          {rollbackChoice}
          <LeadsTo offer={offer} title="If you stop it" />
        </>
      )}
      {answer}
      {set.failures.length > 0 && (
        <Notice tone="bad" title={isRunning ? 'Failures so far' : 'Failures'}>
          <Remarks
            remarks={set.failures.map(({ key, message }) => ({ key, notes: [message] }))}
            more={counts.failed - set.failures.length}
          />
        </Notice>
      )}
    </div>
  );
}
