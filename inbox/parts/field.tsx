import type { ComponentChildren, VNode } from 'preact';
import { useId } from 'preact/hooks';

export type Options = readonly (readonly [value: string, label: string])[];

interface Props {
  label: ComponentChildren;
  value: string;
  onValue: (value: string) => void;
  /** The label is only read out, where a legend names the field for the eye. */
  hidesLabel?: boolean;
  hint?: ComponentChildren;
  complaint?: string | undefined;
  /** Makes it a drop-down list. */
  options?: Options;
  /** Makes it a text area. */
  rows?: number | undefined;
  placeholder?: string | undefined;
  type?: 'text' | 'password' | 'date';
  inputMode?: 'numeric';
  autocomplete?: string;
  required?: boolean;
}

export function Field(props: Props): VNode {
  const { label, hidesLabel, value, onValue, hint, complaint, options, rows, type, ...more } = props;
  const id = useId();
  const note = complaint ?? hint;
  const shared = {
    id,
    value,
    'aria-label': hidesLabel && typeof label === 'string' ? label : undefined,
    'aria-describedby': note ? `${id}-note` : undefined,
    'aria-invalid': complaint !== undefined,
    onInput: (event: { currentTarget: { value: string } }) => onValue(event.currentTarget.value),
  };
  const literal = { autocomplete: 'off', autocapitalize: 'off', spellcheck: false } as const;
  return (
    <div class="field">
      {!hidesLabel && <label for={id}>{label}</label>}
      {options ? (
        <select {...shared}>
          {options.map(([each, words]) => (
            <option value={each}>{words}</option>
          ))}
        </select>
      ) : rows ? (
        <textarea {...shared} {...literal} rows={rows} placeholder={more.placeholder} />
      ) : (
        <input {...shared} {...literal} {...more} type={(type ?? 'text') as 'text'} />
      )}
      {note && (
        <small id={`${id}-note`} class={complaint && 'complaint'}>
          {note}
        </small>
      )}
    </div>
  );
}

interface ChoiceProps {
  checked: boolean;
  onChecked: (checked: boolean) => void;
  children: ComponentChildren;
  /** Makes it one of the radio buttons of this name. */
  group?: string;
}

export function Choice({ checked, onChecked, children, group }: ChoiceProps): VNode {
  const onChange = (event: { currentTarget: HTMLInputElement }): void => onChecked(event.currentTarget.checked);
  return (
    <label class={group ? 'choice boxed' : 'choice'}>
      {group ? (
        <input type="radio" name={group} checked={checked} onChange={onChange} />
      ) : (
        <input type="checkbox" checked={checked} onChange={onChange} />
      )}
      <span>{children}</span>
    </label>
  );
}
