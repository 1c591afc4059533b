import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useId, useLayoutEffect, useState } from 'preact/hooks';
import type { Refusal } from '../../core/errors/refusal.ts';
import type { Loading } from '../load.ts';
import { pageLink, type Query } from '../route.ts';
import { Field, type Options } from './field.tsx';

export interface FilterField {
  name: string;
  label: string;
  options?: Options;
  type?: 'date';
  /** It is the search box, which is never folded away. */
  isSearch?: boolean;
}

/** Applies what is typed, and gives it. It gives nothing, and points at the field, if a date is only half typed. */
export type Apply = () => Query | undefined;

interface Props {
  page: string;
  query: Query;
  fields: FilterField[];
  /** Why the list could not be loaded. What it says of a field is shown at that field. */
  failure?: Refusal | undefined;
  /** Called when the filter that is in force is applied again. */
  onRepeat?: () => void;
  children?: ComponentChildren;
  /** Buttons that act on the filter. */
  actions?: (apply: Apply) => ComponentChildren;
}

export const isDay = (text: string): boolean =>
  /^\d{4}-\d\d-\d\d$/.test(text) && new Date(text).toJSON()?.startsWith(text);

function complaintAt(failure: Refusal | undefined, name: string): string | undefined {
  const found = failure?.problems?.find(({ path }) => path === name);
  return found && `${found.message} ${found.remedy}`;
}

/** For `Loaded` below `Filters`: a refused filter is named by its label, and its cause is left to the field. */
export function besideFilters<Value>(loading: Loading<Value>, fields: FilterField[]): Loading<Value> {
  const { failure } = loading;
  const labels = fields.filter(({ name }) => complaintAt(failure, name)).map(({ label }) => label);
  if (!failure || labels.length === 0) return loading;
  const remedy = `Correct ${labels.join(' and ')} above.`;
  return { ...loading, failure: { code: failure.code, message: 'This filter cannot be used.', remedy } };
}

/** An address can hold a value that a list or a date field could not show, and the person must see it to mend it. */
function controlFor(
  { label, options, type }: FilterField,
  applied = '',
): Pick<FilterField, 'label' | 'options' | 'type'> {
  if (!options) return { label, type: applied === '' || isDay(applied) ? type : undefined };
  return { label, options: options.some(([value]) => value === applied) ? options : [...options, [applied, applied]] };
}

/** Filters live in the address, so that a view can be bookmarked and sent on. */
export function Filters({ page, query, fields, failure, onRepeat, children, actions }: Props): VNode {
  const [typed, setTyped] = useState(query);
  useLayoutEffect(() => setTyped(query), [JSON.stringify(query)]);
  const search = fields.find(({ isSearch }) => isSearch);
  const folded = fields.filter((field) => field !== search);
  const inUse = folded.filter(({ name }) => query[name]).length;
  const [isOpen, setOpen] = useState(inUse > 0);
  const isRefused = folded.some(({ name }) => complaintAt(failure, name));
  useEffect(() => {
    if (isRefused) setOpen(true);
  }, [isRefused]);

  const formId = useId();
  const apply: Apply = () => {
    if (document.forms.namedItem(formId)?.reportValidity() === false) return undefined;
    const wanted = Object.fromEntries(fields.map(({ name }) => [name, typed[name]?.trim() || undefined]));
    if (fields.every(({ name }) => wanted[name] === query[name])) onRepeat?.();
    else location.hash = pageLink(page, wanted);
    return wanted;
  };
  const submit = (event: Event): void => {
    event.preventDefault();
    apply();
  };
  const input = (field: FilterField): VNode => (
    <Field
      key={field.name}
      {...controlFor(field, query[field.name])}
      value={typed[field.name] ?? ''}
      complaint={complaintAt(failure, field.name)}
      onValue={(value) => setTyped({ ...typed, [field.name]: value })}
    />
  );
  return (
    <div class="filters">
      {search && (
        <form class="search" role="search" onSubmit={submit}>
          {input(search)}
          <button class="button">Search</button>
        </form>
      )}
      <div class="row">
        <button type="button" class="button" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          {inUse > 0 ? `Filters (${inUse})` : 'Filters'}
        </button>
        {children}
        {actions?.(apply)}
      </div>
      {isOpen && (
        <form id={formId} class="card" aria-label="Filters" onSubmit={submit}>
          {folded.map(input)}
          <div class="row">
            <button class="button">Apply</button>
            {inUse > 0 && <a href={pageLink(page, search ? { [search.name]: query[search.name] } : {})}>Clear</a>}
          </div>
        </form>
      )}
    </div>
  );
}
