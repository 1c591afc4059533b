import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { ToolView } from '../../core/api/views.ts';
import { sameJson, valueAt } from '../../core/values/json.ts';
import { visibleLine } from '../../core/values/visible.ts';
import type { Blank, Entry } from '../../core/view/fields/blank.ts';
import {
  changedIn,
  decisionOf,
  describeChanges,
  draftOf,
  faultInDraft,
  refusalAt,
  type Draft,
} from '../../core/view/fields/draft.ts';
import { entryIn } from '../../core/view/fields/entry.ts';
import { useLoad } from '../load.ts';
import { Button } from '../parts/button.tsx';
import { Field } from '../parts/field.tsx';
import { client } from '../session.ts';
import type { ModeProps } from './form.tsx';
import { Input, useFocusOnFault } from './input.tsx';

function Drafts({ request, decide, isBusy, go, failure, tools }: ModeProps & { tools: ToolView[] }): VNode {
  const [drafts, setDrafts] = useState(() => request.items.map((item) => draftOf(item, tools)));
  const [step, setStep] = useState(drafts[0]?.item.step ?? '');
  /** The drafts as they were when Save was last pressed. */
  const [saved, setSaved] = useState<Draft[]>([]);
  const [refusals, setRefusals] = useState(0);
  const fields = useFocusOnFault(refusals);
  const decision = decisionOf(drafts);
  const sent = failure?.problems && decisionOf(saved);

  /** What the server said of a field holds until the field is changed. */
  const faultAt = (draft: Draft, blank: Blank): string | undefined => {
    const before = saved.find(({ item }) => item === draft.item);
    if (!before) return undefined;
    const isAsSent = sent && sameJson(entryIn(before.entries, blank), entryIn(draft.entries, blank));
    const refused = isAsSent ? refusalAt(failure.problems ?? [], sent, draft.item.step, blank.name) : undefined;
    return faultInDraft(draft, blank) ?? refused;
  };
  const turnToFault = (find: typeof faultAt): boolean => {
    const faulty = drafts.find((draft) => draft.blanks.some((blank) => find(draft, blank) !== undefined));
    if (!faulty) return false;
    setStep(faulty.item.step);
    setRefusals(refusals + 1);
    return true;
  };
  useEffect(() => {
    if (failure) turnToFault(faultAt);
  }, [failure]);
  const save = (): void => {
    setSaved(drafts);
    if (!turnToFault(faultInDraft) && decision) decide(decision);
  };

  const enter = (name: string, entry: Entry): void =>
    setDrafts((earlier) =>
      earlier.map((draft) =>
        draft.item.step === step ? { ...draft, entries: new Map(draft.entries).set(name, entry) } : draft,
      ),
    );
  const shown = drafts.find(({ item }) => item.step === step);
  const inputs = (isPresent: boolean): VNode[] =>
    (shown?.blanks ?? [])
      .filter(({ name }) => (valueAt(shown?.item.parameters, [name]) !== undefined) === isPresent)
      .map((blank) => (
        <Input
          key={blank.name}
          blank={blank}
          entry={shown ? entryIn(shown.entries, blank) : null}
          fault={shown && faultAt(shown, blank)}
          onEntry={(entry) => enter(blank.name, entry)}
        />
      ));
  const absent = inputs(false);
  const wasAdded = shown && changedIn(shown).some(({ initial }) => initial === null);
  return (
    <>
      <p class="muted">This approves nothing. What you change is checked afresh, and gets a new request.</p>
      {drafts.length > 1 && (
        <Field
          label="Step"
          hint="Your changes to each step are kept while you look at another."
          options={drafts.map(({ item }) => [item.step, `${item.position}. ${visibleLine(item.summary)}`])}
          value={step}
          onValue={setStep}
        />
      )}
      <div key={step} class="stack" ref={fields}>
        {inputs(true)}
        {absent.length > 0 && (
          <details ref={(details) => (wasAdded ? details?.setAttribute('open', '') : undefined)}>
            <summary>Add a parameter</summary>
            <div class="stack">{absent}</div>
          </details>
        )}
      </div>
      {decision && <p class="text">Changed: {visibleLine(describeChanges(drafts))}.</p>}
      <div class="pair">
        <Button onPress={() => go('start')}>Back</Button>
        <Button guarded disabled={isBusy || !decision} onPress={save}>
          Save the change
        </Button>
      </div>
    </>
  );
}

export function Edit(props: ModeProps): VNode {
  const { value, failure } = useLoad(() => client.tools(), null);
  // Without the tools' schemas, each field goes by its present value.
  return value || failure ? <Drafts {...props} tools={value?.items ?? []} /> : <p class="muted">Loading…</p>;
}
