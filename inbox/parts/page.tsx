import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useLayoutEffect, useState } from 'preact/hooks';
import { collect, type Fetch } from '../../core/api/pages.ts';
import { visibleLine } from '../../core/values/visible.ts';
import { Extent, type Loading } from '../load.ts';
import { currentPlace, lastPlace, PAGE_SIZE, restorePlace, returnTo } from '../place.ts';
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
  lead?: string | undefined;
  /** Shown on the browser's tab. */
  count?: number | string | undefined;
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

/** Leads to the list at `to` as the person left it. */
export function Back({ to, children }: { to: string; children: string }): VNode {
  const place = lastPlace(to);
  const onClick = (event: MouseEvent): void => {
    if (!place || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    returnTo(place);
  };
  return (
    <a class="back" href={place?.address ?? to} onClick={onClick}>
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
  useLayoutEffect(() => {
    if (value !== undefined) restorePlace();
  });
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

/** A list that grows by a page at a time. Its `size` belongs in the key of whatever loads it. */
export function usePaging(): {
  size: Extent;
  load: <Item>(fetch: Fetch<Item>) => ReturnType<typeof collect<Item>>;
  more: (next: string | boolean | null) => VNode | null;
} {
  const place = currentPlace();
  const [, redraw] = useState({});
  const { size } = place;
  const grow = (): void => {
    place.size = size + PAGE_SIZE;
    redraw({});
  };
  return {
    size: new Extent(size),
    load: (fetch) => collect(fetch, size),
    more: (next) => (next ? <Button onPress={grow}>Show more</Button> : null),
  };
}
