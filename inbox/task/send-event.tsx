import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { complaintOf, readInput } from '../../core/plan/bounds.ts';
import { jsonIn } from '../../core/values/json.ts';
import { offerFor, whyClosed } from '../../core/view/offers.ts';
import { useAct } from '../act.ts';
import { Button } from '../parts/button.tsx';
import { Field } from '../parts/field.tsx';
import { Refused } from '../parts/notice.tsx';
import { LeadsTo } from '../parts/offer.tsx';
import { client } from '../session.ts';
import type { TaskProps } from './watch.ts';

function EventForm({
  task,
  outlook,
  name,
  step,
  reload,
}: TaskProps & { name: string; step: string | undefined }): VNode {
  const [text, setText] = useState('');
  const act = useAct(reload);
  const complaint =
    text.trim() === '' ? undefined : complaintOf(readInput(text), 'Write JSON, such as {"tag": "L7"}, or nothing.');
  // The step is the event's id, so that a second press cannot also end a later wait for the same name.
  const send = (): void => act.run(() => client.sendEvent(task.id, { name, data: jsonIn(text), id: step }));
  return (
    <section class="card stack" aria-label="Send the event">
      <h2>
        Has <code>{name}</code> happened?
      </h2>
      <Field
        label="Its data, as JSON (optional)"
        hint="Needed if a later step refers to it."
        complaint={complaint}
        rows={2}
        value={text}
        onValue={setText}
      />
      <LeadsTo offer={offerFor(outlook, 'send_event')} title="If you send it" />
      <div class="pair">
        <Button guarded disabled={complaint !== undefined} isBusy={act.isBusy} onPress={send}>
          Send the event
        </Button>
      </div>
      <Refused refusal={act.failure} />
    </section>
  );
}

/** While the task waits for an event. */
export function SendEvent(props: TaskProps): VNode | null {
  const { task, outlook } = props;
  const name = task.held_up?.event;
  if (name === undefined) return null;
  if (!offerFor(outlook, 'send_event'))
    return <p class="muted">You cannot send the event. {whyClosed(outlook, 'send_event')}</p>;
  const step = task.plan.steps.find(({ status }) => status === 'waiting')?.id;
  return <EventForm key={step} {...props} name={name} step={step} />;
}
