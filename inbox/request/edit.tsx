import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { visibleLine } from '../../core/values/visible.ts';
import { useLoad } from '../load.ts';
import { Button } from '../parts/button.tsx';
import { Field } from '../parts/field.tsx';
import { client } from '../session.ts';
import { complaintAbout, editablesOf, patchFrom, type Editable } from './editable.ts';
import type { ModeProps } from './form.tsx';

export function Edit({ request: { items }, decide, isBusy, go }: ModeProps): VNode {
  const [step, setStep] = useState(items[0]?.step ?? '');
  const [typed, setTyped] = useState(new Map<string, string>());
  const item = items.find((each) => each.step === step);
  const tool = useLoad(() => client.tools(), null).value?.items.find(({ name }) => name === item?.tool);
  const editables = editablesOf(item?.parameters ?? {}, tool?.input_schema);
  const absent = editables.filter(({ old }) => old === undefined);
  const parameters = patchFrom(editables, typed);
  const complaints = new Map(editables.map((editable) => [editable.name, complaintAbout(editable, typed)]));

  const fieldOf = ({ name, old, isJson, initial }: Editable): VNode => (
    <Field
      key={`${step} ${name}`}
      label={visibleLine(name)}
      hint={isJson && typeof old !== 'number' ? 'As JSON' : undefined}
      complaint={complaints.get(name)}
      rows={/\n|.{60}/.test(initial) ? Math.min(12, initial.split('\n').length + 2) : undefined}
      value={typed.get(name) ?? initial}
      onValue={(text) => setTyped(new Map(typed).set(name, text))}
    />
  );
  const chooseStep = (id: string): void => {
    setStep(id);
    setTyped(new Map());
  };
  return (
    <>
      <p class="muted">
        This approves nothing. The step is checked afresh and gets a new request. An emptied field is removed.
      </p>
      {items.length > 1 && (
        <Field
          label="Step"
          options={items.map((each) => [each.step, visibleLine(each.summary)])}
          value={step}
          onValue={chooseStep}
        />
      )}
      {editables.filter(({ old }) => old !== undefined).map(fieldOf)}
      {absent.length > 0 && (
        <details>
          <summary>Add a parameter</summary>
          <div class="stack">{absent.map(fieldOf)}</div>
        </details>
      )}
      <div class="pair">
        <Button onPress={() => go('start')}>Back</Button>
        <Button
          guarded
          disabled={isBusy || Object.keys(parameters).length === 0 || [...complaints.values()].some(Boolean)}
          onPress={() => decide({ action: 'edit', step, parameters })}
        >
          Save the change
        </Button>
      </div>
    </>
  );
}
