import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { StepView } from '../../core/api/steps.ts';
import { asText } from '../../core/values/json.ts';
import { count, listed, shortened } from '../../core/values/prose.ts';
import { visibleLine } from '../../core/values/visible.ts';
import { offerFor } from '../../core/view/offers.ts';
import { describeCounts } from '../../core/view/words.ts';
import { useAct, type Acting } from '../act.ts';
import { useLoad } from '../load.ts';
import { Button } from '../parts/button.tsx';
import { Choice } from '../parts/field.tsx';
import { Failure, Refused } from '../parts/notice.tsx';
import { LeadsTo } from '../parts/offer.tsx';
import { localTime } from '../parts/time.tsx';
import { client } from '../session.ts';
import { FEW_STEPS } from './overview.tsx';
import type { TaskProps } from './watch.ts';

/** Steps of one tool can have the same summary, so their values tell them apart. */
function valuesOf({ counts, resolved_parameters: parameters }: StepView): string {
  if (counts) return describeCounts(counts);
  const values = Object.entries(parameters ?? {}).map(([name, value]) => `${name}: ${shortened(asText(value), 60)}`);
  return visibleLine(listed(values, 4));
}

/** An undo is an effect too, so no step is ticked beforehand. */
function Choices({ task, offered, act }: Pick<TaskProps, 'task'> & { offered: StepView[]; act: Acting }): VNode {
  const [ticked, setTicked] = useState<string[]>([]);
  const steps = offered.map(({ id }) => id).filter((id) => ticked.includes(id));
  const { value: outlook, failure } = useLoad(
    async () => (steps.length > 0 ? client.outlook(task.id, { steps }) : null),
    [steps, task.version],
  );
  const offer = outlook ? offerFor(outlook, 'undo') : undefined;
  const list = offered.map((step) => (
    <Choice
      key={step.id}
      checked={steps.includes(step.id)}
      onChecked={(isOn) => setTicked(isOn ? [...steps, step.id] : steps.filter((each) => each !== step.id))}
    >
      Step {step.step}: {visibleLine(step.summary)}
      <small>{valuesOf(step)}</small>
      <small>{step.undo}</small>
    </Choice>
  ));
  return (
    <>
      <fieldset aria-label="Steps to undo">
        {offered.length > 2 && (
          <Choice
            checked={steps.length === offered.length}
            onChecked={(isAll) => setTicked(isAll ? offered.map(({ id }) => id) : [])}
          >
            All {offered.length} steps
          </Choice>
        )}
        {offered.length > FEW_STEPS ? (
          <details>
            <summary>Choose steps</summary>
            <div class="stack">{list}</div>
          </details>
        ) : (
          list
        )}
      </fieldset>
      <LeadsTo offer={offer} title="If you undo" />
      <Failure refusal={failure} />
      <div class="pair">
        <Button
          guarded
          disabled={!offer}
          isBusy={act.isBusy}
          onPress={() => act.run(() => client.undo(task.id, { steps }))}
        >
          {steps.length === 0 ? 'Undo' : `Undo ${count(steps.length, 'step')}`}
        </Button>
      </div>
    </>
  );
}

export function Undo({ task, outlook, reload }: TaskProps): VNode | null {
  const act = useAct(reload);
  const ids = new Set(offerFor(outlook, 'undo')?.undoes);
  const offered = task.plan.steps.filter(({ id }) => ids.has(id)).toReversed();
  if (task.undo_until === null || offered.length === 0) return <Refused refusal={act.failure} />;
  return (
    <section class="card stack" aria-label="Undo">
      <h2>Undo</h2>
      <p class="muted">On offer until {localTime(task.undo_until)}. Steps are undone newest first.</p>
      <Choices task={task} offered={offered} act={act} />
      <Refused refusal={act.failure} />
    </section>
  );
}
