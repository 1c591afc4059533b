import type { ComponentChildren, VNode } from 'preact';
import { visibleLine } from '../../core/values/visible.ts';
import { Icon } from '../parts/icon.tsx';

export interface Entry {
  id: string;
  href: string;
  title: string;
  badge: VNode;
  about: ComponentChildren;
  aside?: ComponentChildren;
  flags?: string[];
}

/** A row is a link and nothing else: no request can be decided without opening it. */
export function EntryRow({ entry, isGone = false }: { entry: Entry; isGone?: boolean }): VNode {
  return (
    <li>
      <a class={isGone ? 'entry gone' : 'entry'} href={entry.href}>
        <span class="entry-title">{visibleLine(entry.title)}</span>
        {entry.flags?.map((message) => (
          <span class="entry-flag">
            <Icon name="flag" />
            <span>{visibleLine(message)}</span>
          </span>
        ))}
        <span class="entry-badge">{entry.badge}</span>
        <span class="entry-about">{entry.about}</span>
        <span class="entry-aside">{isGone ? 'No longer open' : entry.aside}</span>
      </a>
    </li>
  );
}
