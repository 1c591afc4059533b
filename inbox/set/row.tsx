import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { ItemStatus, ItemView } from '../../core/api/sets.ts';
import { headlineOf, isAlarm } from '../../core/policy/flags.ts';
import { visibleLine } from '../../core/values/visible.ts';
import { itemSections } from '../../core/view/sections/set.ts';
import type { Section } from '../../core/view/sections/types.ts';
import { Icon } from '../parts/icon.tsx';
import type { Tone } from '../parts/notice.tsx';
import { statusWords } from './arrange.ts';
import type { Ticks } from './ticks.ts';

export const ITEM_TONES: Record<ItemStatus, Tone> = {
  done: 'good',
  undone: 'info',
  failed: 'bad',
  unknown: 'bad',
  running: 'info',
  stopped: 'plain',
  left_out: 'plain',
  pending: 'plain',
};

/** What the rows of one table have in common. */
export interface Layout {
  /** It lists what a confirmation would run, where a tick leaves an item out. */
  isReview: boolean;
  hasStatus: boolean;
  hasAmount: boolean;
  ticks: Ticks | undefined;
  /** The codes of the flags that most items have, which are told once and not on every row. */
  common: ReadonlySet<string>;
  draw: (sections: Section[]) => ComponentChildren;
}

export function ItemRow({ item, layout }: { item: ItemView; layout: Layout }): VNode {
  const { isReview, hasStatus, hasAmount, ticks, common, draw } = layout;
  const [isOpen, setOpen] = useState(false);
  const key = visibleLine(item.key);
  const isTicked = ticks?.positions.has(item.position) ?? false;
  return (
    <>
      <tr class={isTicked ? (isReview ? 'ticked spared' : 'ticked') : undefined}>
        {ticks && (
          <td class="tick">
            <label>
              <input
                type="checkbox"
                aria-label={`${isReview ? 'Leave out' : 'Answer for'} ${key}`}
                checked={isTicked}
                onChange={(event) => ticks.set([item], event.currentTarget.checked)}
              />
            </label>
          </td>
        )}
        <td class="key">
          <button type="button" class="opener" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
            <strong>{key}</strong> <span>{visibleLine(item.summary)}</span>
          </button>
          {item.message !== null && (
            <p class={item.status === 'left_out' ? 'remark muted' : 'remark ink bad'}>
              {isReview && item.status === 'failed' && <strong>Cannot run. </strong>}
              {visibleLine(item.message)}
            </p>
          )}
          {item.flags
            .filter(({ code }) => !common.has(code))
            .map((flag) => (
              <p class={isAlarm(flag) ? 'remark ink bad' : 'remark muted'}>
                <Icon name={isAlarm(flag) ? 'flag' : 'info'} /> {visibleLine(headlineOf(flag.message))}
              </p>
            ))}
        </td>
        {hasStatus && <td class={`status ink ${ITEM_TONES[item.status]}`}>{statusWords(item.status, isReview)}</td>}
        {hasAmount && <td class="amount">{item.amount}</td>}
      </tr>
      {isOpen && (
        <tr class="opened">
          <td colSpan={1 + [ticks, hasStatus, hasAmount].filter(Boolean).length}>
            <div class="stack">{draw(itemSections(item))}</div>
          </td>
        </tr>
      )}
    </>
  );
}
