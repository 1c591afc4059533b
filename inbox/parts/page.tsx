import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { collect, type Fetch } from '../../core/api/pages.ts';
import { visibleLine } from '../../core/values/visible.ts';
import type { Loading } from '../load.ts';
import { Button } from './button.tsx';
import { Icon } from './icon.tsx';
import { Failure } from './notice.tsx';

/** Titles hold no content, since the browser keeps them in its history. */
export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${visibleLine(title)} · Belayer`;
  }, [title]);
}

interface PageProps {
  title: string;
  lead?: string;
  /** Shown on the browser's tab. */
  count?: number;
  children: ComponentChildren;
}

export function Page({ title, lead, count, children }: PageProps): VNode {
  useTitle(count ? `(${count}) ${title}` : title);
  return (
    <div class="page">
      <header>
        <h1>{title}</h1>
        {lead && <p class="muted">{lead}</p>}
      </header>
      {children}
    </div>
  );
}

export function Back({ to, children }: { to: string; children: string }): VNode {
  return (
    <a class="back" href={to}>
      <Icon name="back" />
      {children}
    </a>
  );
}

export function Empty({ title, children }: { title: string; children: ComponentChildren }): VNode {
  return (
    <div class="empty">
      <h2>{title}</h2>
      <p>{children}</p>
    </div>
  );
}

interface LoadedProps<Value> {
  from: Loading<Value>;
  /** The page's heading if nothing can be loaded, where the heading itself is loaded. */
  title?: string;
  children: (value: Value) => ComponentChildren;
}

/** A fault in a later fetch is told of over the page, so that nothing on it moves. */
export function Loaded<Value>({ from: { value, failure }, title, children }: LoadedProps<Value>): VNode {
  if (value === undefined) {
    if (!failure) return <p class="loading">Loading…</p>;
    return (
      <div class="page">
        {title && <h1>{title}</h1>}
        <Failure refusal={failure} />
      </div>
    );
  }
  return (
    <>
      {children(value)}
      {failure && (
        <p class="toast" role="alert">
          This page may be out of date. {failure.message}
        </p>
      )}
    </>
  );
}

const PAGE_SIZE = 50;

/** A list that grows by a page at a time. Its `size` belongs in the key of whatever loads it. */
export function usePaging(): {
  size: number;
  load: <Item>(fetch: Fetch<Item>) => ReturnType<typeof collect<Item>>;
  more: (next: string | null) => VNode | null;
} {
  const [size, setSize] = useState(PAGE_SIZE);
  return {
    size,
    load: (fetch) => collect(fetch, size),
    more: (next) => (next === null ? null : <Button onPress={() => setSize(size + PAGE_SIZE)}>Show more</Button>),
  };
}
