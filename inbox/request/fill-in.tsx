// The answer to a question that is a form.
import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { Form } from '../../core/tool/form.ts';
import { visibleLine } from '../../core/values/visible.ts';
import { blanksOf, type Entry } from '../../core/view/fields/blank.ts';
import { answerOf, entryIn, faultIn } from '../../core/view/fields/entry.ts';
import { Button } from '../parts/button.tsx';
import type { ModeProps } from './form.tsx';
import { Input, useFocusOnFault } from './input.tsx';

export function FillIn({ form, request, decide, isBusy, go }: ModeProps & { form: Form }): VNode {
  const blanks = useMemo(() => blanksOf(form), [request.id]);
  const [entries, setEntries] = useState<ReadonlyMap<string, Entry>>(new Map());
  const [refusals, setRefusals] = useState(0);
  const fields = useFocusOnFault(refusals);
  const filled = blanks.map((blank) => [blank, entryIn(entries, blank)] as const);
  const send = (): void =>
    filled.some(([blank, entry]) => faultIn(blank, entry) !== undefined)
      ? setRefusals(refusals + 1)
      : decide({ action: 'answer', answer: answerOf(filled) });
  return (
    <>
      {form.title && <h3>{visibleLine(form.title)}</h3>}
      {form.description && <p class="muted">{visibleLine(form.description)}</p>}
      <div class="stack" ref={fields}>
        {filled.map(([blank, entry]) => (
          <Input
            key={blank.name}
            blank={blank}
            entry={entry}
            fault={refusals > 0 ? faultIn(blank, entry) : undefined}
            onEntry={(next) => setEntries((earlier) => new Map(earlier).set(blank.name, next))}
          />
        ))}
      </div>
      <div class="pair">
        <Button onPress={() => go('reject')}>Reject…</Button>
        <Button guarded disabled={isBusy} onPress={send}>
          Answer
        </Button>
      </div>
    </>
  );
}
