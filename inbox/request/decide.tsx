import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { RequestKind } from '../../core/api/requests.ts';
import { Allow } from './allow.tsx';
import { Answer } from './answer.tsx';
import { ApproveSet } from './approve-set.tsx';
import { Approve } from './approve.tsx';
import { Edit } from './edit.tsx';
import { FormTitle, type FormProps, type Mode, type ModeProps } from './form.tsx';
import { Reject } from './reject.tsx';
import { Resolve } from './resolve.tsx';

function Confirm(props: ModeProps): VNode {
  const { set } = props.request;
  return set ? <ApproveSet {...props} set={set} /> : <Approve {...props} />;
}

const FORMS: Record<RequestKind | Exclude<Mode, 'start'>, [title: string, form: (props: ModeProps) => VNode]> = {
  plan: ['Start this plan?', Approve],
  confirm: ['Your decision', Confirm],
  question: ['Your answer', Answer],
  failure: ['What now?', Resolve],
  unknown_outcome: ['Check with the provider. What happened?', Resolve],
  undo_failed: ['What now?', Resolve],
  stalled: ['What now?', Resolve],
  reject: ['Reject', Reject],
  edit: ['Edit', Edit],
  allow: ['Always allow', Allow],
};

export function Decide(props: FormProps): VNode {
  const [mode, go] = useState<Mode>();
  const [title, Form] = FORMS[mode === undefined || mode === 'start' ? props.request.kind : mode];
  const isBystander = !props.outlook.open.some(({ action }) => props.request.actions.includes(action));
  return (
    <section key={mode} class="card stack decide" aria-label="Decision">
      <FormTitle takesFocus={mode !== undefined}>
        {isBystander && mode === undefined ? 'Someone else decides' : title}
      </FormTitle>
      <Form {...props} go={go} />
    </section>
  );
}
