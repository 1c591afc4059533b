// The control for one field of a form or an edit.
import type { RefObject, VNode } from 'preact';
import { useEffect, useId, useRef } from 'preact/hooks';
import { asText } from '../../core/values/json.ts';
import { visibleLine } from '../../core/values/visible.ts';
import type { Blank, Entry } from '../../core/view/fields/blank.ts';
import { faultIn } from '../../core/view/fields/entry.ts';
import { Choice, Field } from '../parts/field.tsx';
import { sentence } from '../words.ts';

interface Props {
  blank: Blank;
  entry: Entry;
  fault: string | undefined;
  onEntry: (entry: Entry) => void;
}

/** Whenever `attempt` changes, the first field at fault takes the focus. On a phone it may be far above the button. */
export function useFocusOnFault(attempt: unknown): RefObject<HTMLDivElement | null> {
  const fields = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const control = ':is(input, select, textarea)';
    const first = fields.current?.querySelector<HTMLElement>(
      `${control}[aria-invalid=true], [aria-invalid=true] ${control}`,
    );
    first?.closest('details')?.setAttribute('open', '');
    first?.focus();
  }, [attempt]);
  return fields;
}

/** Enough for the text on a phone, where about 36 characters fit a line. */
function rowsFor(text: string): number {
  const lines = text.split('\n', 12).map(({ length }) => Math.max(1, Math.ceil(length / 36)));
  return Math.min(
    12,
    lines.reduce((sum, each) => sum + each),
  );
}

/** Several choices, or a list of texts. A list ends in an empty item, in which to add one. */
function Several({ blank, entry, fault, onEntry }: Props): VNode {
  const id = useId();
  const items = Array.isArray(entry) ? entry : [];
  const label = visibleLine(blank.label);
  const listHint = blank.control === 'list' && 'One in each box';
  const note = fault ?? [sentence(visibleLine(blank.hint)).replace(/\.$/, ''), listHint].filter(Boolean).join('. ');
  const set = (next: string[]): void => onEntry(next.every((each) => each === '') && !blank.isRequired ? null : next);
  const rows = blank.control !== 'list' ? [] : items.at(-1) === '' ? items : [...items, ''];
  return (
    <fieldset aria-invalid={fault !== undefined} aria-describedby={note ? id : undefined}>
      <legend>{label}</legend>
      {blank.choices.map(({ value, label: words }) => (
        <Choice
          checked={items.includes(asText(value))}
          onChecked={(isOn) => set(isOn ? [...items, asText(value)] : items.filter((each) => each !== asText(value)))}
        >
          {visibleLine(words)}
        </Choice>
      ))}
      {rows.map((item, position) => (
        <Field
          label={`${label}, item ${position + 1}`}
          hidesLabel
          placeholder={position === rows.length - 1 ? 'Add one' : 'Removed'}
          rows={rowsFor(item)}
          value={item}
          onValue={(text) => set(rows.with(position, text))}
        />
      ))}
      {note && (
        <small id={id} class={fault ? 'complaint' : 'muted'}>
          {note}
        </small>
      )}
    </fieldset>
  );
}

function Single({ blank, entry, fault, onEntry }: Props): VNode {
  const { control, choices, rules, initial, isRequired } = blank;
  const named = { label: visibleLine(blank.label), hint: sentence(visibleLine(blank.hint)), complaint: fault };
  if (control === 'choice') {
    const entries = choices.map(({ value }) => asText(value));
    const none = isRequired && initial !== null ? [] : [['', isRequired ? 'Choose…' : 'Leave it blank'] as const];
    const position = entries.findIndex((each) => each === entry);
    return (
      <Field
        {...named}
        options={[...none, ...choices.map(({ label }, i) => [`#${i}`, visibleLine(label)] as const)]}
        value={position < 0 ? '' : `#${position}`}
        onValue={(picked) => onEntry(picked === '' ? null : (entries[Number(picked.slice(1))] ?? null))}
      />
    );
  }
  const value = typeof entry === 'string' ? entry : '';
  const typed = { ...named, value, onValue: (text: string) => onEntry(text === '' && !isRequired ? null : text) };
  if (control === 'date') return <Field {...typed} hint={visibleLine(blank.description ?? '')} type="date" />;
  if (control === 'text' || control === 'json') return <Field {...typed} rows={rowsFor(value)} />;
  // A phone's keypad for digits has no minus sign.
  const isCount = rules?.type === 'integer' && (rules.minimum ?? -1) >= 0;
  return <Field {...typed} {...(isCount && { inputMode: 'numeric' })} />;
}

/** An optional field that is emptied is left out, unless the person asks for it to be sent empty. */
export function Input(props: Props): VNode {
  const { blank, entry, onEntry } = props;
  const isSeveral = blank.control === 'list' || blank.control === 'choices';
  const Control = isSeveral ? Several : Single;
  const empty = isSeveral ? [] : '';
  const isEmpty = [entry ?? ''].flat().every((each) => each === '');
  const offersEmpty = isEmpty && blank.mayBeEmpty && !blank.isRequired && faultIn(blank, empty) === undefined;
  return (
    <div>
      <Control {...props} fault={props.fault && visibleLine(props.fault)} />
      {offersEmpty && (
        <Choice checked={entry !== null} onChecked={(isOn) => onEntry(isOn ? empty : null)}>
          Send it empty, rather than leave it out
        </Choice>
      )}
    </div>
  );
}
