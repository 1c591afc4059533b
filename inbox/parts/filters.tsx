import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { pageLink, type Query } from '../route.ts';
import { Field, type Options } from './field.tsx';

interface Props {
  page: string;
  query: Query;
  fields: { name: string; label: string; options?: Options; type?: 'date' }[];
  children?: ComponentChildren;
}

/** Filters live in the address, so that a view can be bookmarked and sent on. */
export function Filters({ page, query, fields, children }: Props): VNode {
  const [typed, setTyped] = useState(query);
  useEffect(() => setTyped(query), [JSON.stringify(query)]);
  const inUse = fields.filter(({ name }) => query[name]).length;
  const [isOpen, setOpen] = useState(inUse > 0);
  const submit = (event: Event): void => {
    event.preventDefault();
    location.hash = pageLink(page, Object.fromEntries(fields.map(({ name }) => [name, typed[name]?.trim()])));
  };
  return (
    <div class="filters">
      <div class="row">
        <button type="button" class="button" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          {inUse > 0 ? `Filters (${inUse})` : 'Filters'}
        </button>
        {children}
      </div>
      {isOpen && (
        <form class="card" aria-label="Filters" onSubmit={submit}>
          {fields.map(({ name, ...field }) => (
            <Field {...field} value={typed[name] ?? ''} onValue={(value) => setTyped({ ...typed, [name]: value })} />
          ))}
          <div class="row">
            <button class="button">Apply</button>
            {inUse > 0 && <a href={pageLink(page, {})}>Clear</a>}
          </div>
        </form>
      )}
    </div>
  );
}
