import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { TaskView } from '../../core/api/views.ts';
import { count } from '../../core/values/prose.ts';
import { visibleLine } from '../../core/values/visible.ts';
import { useAct } from '../act.ts';
import { Button } from '../parts/button.tsx';
import { Choice } from '../parts/field.tsx';
import { Failure } from '../parts/notice.tsx';
import { localTime } from '../parts/time.tsx';
import { client } from '../session.ts';
import { undoable } from './rollback.tsx';

/** An undo is an effect too, so no step is ticked beforehand. */
export function Undo({ task, reload }: { task: TaskView; reload: () => void }): VNode | null {
  const act = useAct(reload);
  const [ticked, setTicked] = useState<string[]>([]);
  const offered = undoable(task).toReversed();
  const steps = offered.map(({ id }) => id).filter((id) => ticked.includes(id));
  if (task.undo_until === null || offered.length === 0) return <Failure refusal={act.failure} />;
  return (
    <section class="card stack" aria-label="Undo">
      <h2>Undo</h2>
      <p class="muted">On offer until {localTime(task.undo_until)}. Steps are undone newest first.</p>
      <fieldset aria-label="Steps to undo">
        {offered.length > 2 && (
          <Choice
            checked={steps.length === offered.length}
            onChecked={(isAll) => setTicked(isAll ? offered.map(({ id }) => id) : [])}
          >
            All {offered.length} steps
          </Choice>
        )}
        {offered.map(({ id, summary, undo }) => (
          <Choice
            key={id}
            checked={steps.includes(id)}
            onChecked={(isOn) => setTicked(isOn ? [...steps, id] : steps.filter((each) => each !== id))}
          >
            {visibleLine(summary)}
            <small>{undo}</small>
          </Choice>
        ))}
      </fieldset>
      <div class="pair">
        <Button
          guarded
          disabled={act.isBusy || steps.length === 0}
          onPress={() => act.run(() => client.undo(task.id, { steps }))}
        >
          {steps.length === 0 ? 'Undo' : `Undo ${count(steps.length, 'step')}`}
        </Button>
      </div>
      <Failure refusal={act.failure} />
    </section>
  );
}
