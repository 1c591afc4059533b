// A failure, an unknown outcome, a failed undo or a stuck task.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Action } from '../../core/api/inputs.ts';
import { complaintOf, readInput } from '../../core/plan/bounds.ts';
import { leadingAction } from '../../core/task/answers/leading.ts';
import { listed } from '../../core/values/prose.ts';
import { visibleLine } from '../../core/values/visible.ts';
import { offerFor } from '../../core/view/offers.ts';
import { meaningOf } from '../../core/view/words.ts';
import { useLoad } from '../load.ts';
import { Button } from '../parts/button.tsx';
import { Choice, Field } from '../parts/field.tsx';
import { Failure, Notice } from '../parts/notice.tsx';
import { client } from '../session.ts';
import { usePicking } from '../set/picking.ts';
import { takesItems } from '../set/review.tsx';
import type { FormProps } from './form.tsx';
import { Barred } from './offered.tsx';

/** Which of a set's items the answer is about. With no `items`, it is about all. */
function Scope({ items, total }: { items: string[] | undefined; total: number }): VNode {
  if (!items) return <Notice tone="info" title={`This is for all ${total} items`} />;
  if (items.length === 0) return <Notice tone="warn" title="Tick the items that this is true of, in the table above" />;
  return (
    <Notice tone="info" title={`This is for ${items.length} of the ${total} items`}>
      <p>
        {visibleLine(listed(items, 10))}.{items.length < total && ' You are then asked about the others.'}
      </p>
    </Notice>
  );
}

export function Resolve({ request, task, outlook, decide, isBusy }: FormProps): VNode {
  const [action, setAction] = useState<Action>();
  const [text, setText] = useState('');
  const { ticked, ticks } = usePicking();
  // `keep` is always for all the items, and so is `retry` with none ticked.
  const isPicked = takesItems(request) && action !== 'keep' && (action !== 'retry' || ticks.positions.size > 0);
  const items = isPicked ? ticked.map(({ key }) => key) : undefined;
  const lacksItems = items !== undefined && (items.length === 0 || items.length < ticks.positions.size);
  // A result is that of one call.
  const takesResult = action === 'applied' && request.phase !== 'undo' && (items?.length ?? 1) === 1;
  const read = takesResult && text.trim() !== '' ? readInput(text) : undefined;
  const result = read?.ok ? read.value : undefined;
  const complaint = read && complaintOf(read, 'This is not JSON. Write such as {"id": "A1"}, or nothing.');
  const keys = takesItems(request) && ticks.positions.size > 0 ? ticked.map(({ key }) => key) : undefined;
  const narrowed = useLoad(
    async () => (keys?.length ? client.outlook(task.id, { items: keys }) : null),
    [keys, outlook.version],
  );
  const offers = keys ? narrowed.value : outlook;
  const actions = (request.actions as Action[]).filter((each) => offerFor(outlook, each));
  if (actions.length === 0) return <Barred outlook={outlook} action={leadingAction(request)} />;
  return (
    <>
      {request.kind === 'unknown_outcome' && (
        <p class="muted">An error is no proof that nothing happened: a call that timed out has often taken effect.</p>
      )}
      <fieldset aria-label="Options">
        {actions.map((each) => (
          <Choice group="action" checked={each === action} onChecked={() => setAction(each)}>
            {meaningOf(each, request)}
            {offers && offerFor(offers, each)?.leads_to.map((line) => <small>{visibleLine(line)}</small>)}
          </Choice>
        ))}
      </fieldset>
      {takesItems(request) && action && <Scope items={items} total={request.set?.count ?? 0} />}
      <Failure refusal={narrowed.failure} />
      {takesResult && (
        <Field
          label="Its result as JSON"
          hint="Needed if a later step refers to it. The undo may need it too."
          complaint={complaint}
          rows={3}
          value={text}
          onValue={setText}
        />
      )}
      <div class="pair">
        <Button
          guarded
          disabled={!action || !offers || lacksItems || complaint !== undefined}
          isBusy={isBusy}
          onPress={() => action && decide({ action, result, items })}
        >
          Record this
        </Button>
      </div>
    </>
  );
}
