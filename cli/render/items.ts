// A set's items: as a list, and one in full.
import type { ItemStatus, ItemView } from '../../core/api/sets.ts';
import { isAlarm } from '../../core/policy/flags.ts';
import { shortened } from '../../core/values/prose.ts';
import { visibleLine } from '../../core/values/visible.ts';
import { itemSections } from '../../core/view/sections/set.ts';
import { ITEM_WORDS } from '../../core/view/words.ts';
import { blocks, heading, pad, para, widest, type Line } from './layout.ts';
import { bold, cyan, dim, green, red, yellow, type Paint } from './paint.ts';
import { blocksOf } from './sections.ts';

const LONGEST_KEY = 24;
const LONGEST_TEXT = 300;

const PAINTS: Record<ItemStatus, Paint> = {
  pending: dim,
  running: cyan,
  unknown: red,
  done: green,
  failed: red,
  left_out: yellow,
  stopped: yellow,
  undone: cyan,
};

const brief = (text: string): string => visibleLine(shortened(text, LONGEST_TEXT));

/** One row for each item. A flag is given by its code, since hundreds of items may have the same one. */
export function itemListLines(items: readonly ItemView[]): Line[] {
  const rows = items.map((item) => ({ item, key: visibleLine(item.key), amount: item.amount ?? '' }));
  const keys = widest(
    rows.map(({ key }) => key),
    LONGEST_KEY,
  );
  const statuses = widest(items.map(({ status }) => ITEM_WORDS[status]));
  const amounts = widest(rows.map(({ amount }) => amount));
  return rows.flatMap(({ item: { status, summary, message, flags }, key, amount }) => {
    const isLong = widest([key]) > keys;
    const cells = [
      pad(isLong ? '' : bold(key), keys),
      pad(PAINTS[status](ITEM_WORDS[status]), statuses),
      ...(amounts > 0 ? [amount.padStart(amounts)] : []),
    ];
    const codes = [...new Set(flags.map(({ code }) => code))].join(', ');
    const text = [
      brief(summary),
      message && PAINTS[status](brief(message)),
      codes && (flags.some(isAlarm) ? red : dim)(brief(`Flags: ${codes}`)),
    ];
    return [...(isLong ? [heading(key)] : []), para(text.filter(Boolean).join('\n'), `${cells.join('  ')}  `)];
  });
}

/** Each of its calls, with its exact content. */
export function itemLines(item: ItemView): Line[] {
  const { key, position, status, amount, calls } = item;
  const fates = calls.map((call) => `${call.step}: ${call.status.replaceAll('_', ' ')}`).join(', ');
  const about = [`Position ${position}`, PAINTS[status](ITEM_WORDS[status]), amount].filter(Boolean).join(', ');
  return blocks([heading(`Item ${key}`), para(about), para(dim(visibleLine(fates)))], ...blocksOf(itemSections(item)));
}
