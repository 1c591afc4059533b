import type { VNode } from 'preact';
import type { TaskView } from '../../core/api/views.ts';
import { Button } from '../parts/button.tsx';
import { LeadsTo } from '../parts/offer.tsx';
import { useCancel } from './cancel.tsx';
import type { TaskProps } from './watch.ts';

function wordsFor({ status, request }: TaskView): [fold: string, button: string] {
  const isUndoing = status === 'rolling_back' || request?.kind === 'undo_failed' || request?.phase === 'undo';
  return isUndoing ? ['Stop undoing', 'Stop the undos'] : ['Stop this task', 'Cancel the task'];
}

/** Cancels a task, or stops its undos. With `isHidden` only the answer to that stays. */
export function Stop(props: TaskProps & { isHidden?: boolean }): VNode {
  const { offer, rollbackChoice, cancel, isBusy, answer } = useCancel(props);
  // All that a cancel can still do to a task that is stopping is to have it rolled back.
  const isRollback = offer?.rollback === true && rollbackChoice === null;
  const [fold, button] = isRollback ? ['Roll back as well', 'Roll back'] : wordsFor(props.task);
  return (
    <>
      {offer && !props.isHidden && (
        <details key={fold}>
          <summary>{fold}</summary>
          {/* The button comes first, so that it stays where it is while the rest changes with every step. */}
          <div class="card stack">
            <div class="pair">
              <Button isBusy={isBusy} onPress={() => cancel()}>
                {button}
              </Button>
            </div>
            {rollbackChoice}
            <LeadsTo offer={offer} title="If you do" />
          </div>
        </details>
      )}
      {answer}
    </>
  );
}
