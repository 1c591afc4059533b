import type { ComponentChildren, VNode } from 'preact';
import type { Counts } from '../../core/api/sets.ts';
import { isAlarm } from '../../core/policy/flags.ts';
import type { Flag } from '../../core/tool/types.ts';
import { count } from '../../core/values/prose.ts';
import { visibleLine } from '../../core/values/visible.ts';
import { describeCounts } from '../../core/view/words.ts';
import { Icon } from '../parts/icon.tsx';
import { Bar } from '../set/progress.tsx';
import { owners } from '../words.ts';

export interface Entry {
  id: string;
  /** Under which heading it belongs. */
  section?: string;
  href: string;
  title: string;
  badge: VNode;
  about: ComponentChildren;
  aside?: ComponentChildren;
  flags?: Flag[];
  /** What or whom it waits for, and until when. */
  wait?: ComponentChildren;
  /** Why it does not need the viewer. */
  note?: string | undefined;
  /** Of the set that the task is at. */
  counts?: Counts | undefined;
}

const RANDOM_ID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|[\da-f]{20}/i;

/** A task's id if someone chose it. One that was drawn at random tells a person nothing. */
export const chosenId = (id: string): string | undefined => (RANDOM_ID.test(id) ? undefined : id);

/** The small print of a row about a task. */
export function aboutTask(whose: Parameters<typeof owners>[0], id: string, ...more: string[]): string {
  return [`For ${owners(whose)}`, ...more, chosenId(id)].filter(Boolean).join(' · ');
}

/** A row is a link and nothing else: no request can be decided without opening it. */
export function EntryRow({ entry, isGone = false }: { entry: Entry; isGone?: boolean }): VNode {
  return (
    <li>
      <a class={isGone ? 'entry gone' : 'entry'} href={entry.href} data-row={`${entry.section ?? ''} ${entry.id}`}>
        <span class="entry-title">{visibleLine(entry.title)}</span>
        {entry.flags?.map((flag) =>
          isAlarm(flag) ? (
            <span class="entry-flag">
              <Icon name="flag" />
              <span>{visibleLine(flag.message)}</span>
            </span>
          ) : (
            <span class="meta">{visibleLine(flag.message)}</span>
          ),
        )}
        {entry.wait && <span class="meta">{entry.wait}</span>}
        {entry.note && <span class="meta">{visibleLine(entry.note)}</span>}
        {entry.counts && (
          <span class="meta">
            <Bar counts={entry.counts} />
            {count(entry.counts.total, 'item')}: {describeCounts(entry.counts)}
          </span>
        )}
        <span class="entry-badge">{entry.badge}</span>
        <span class="entry-about">{entry.about}</span>
        <span class="entry-aside">{isGone ? 'No longer open' : entry.aside}</span>
      </a>
    </li>
  );
}
