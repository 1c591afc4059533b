// A request about a set's items: how many, how much in all, and which few are odd.
import type { RequestView } from '../../api/requests.ts';
import type { ItemView, SetReview } from '../../api/sets.ts';
import { count } from '../../values/prose.ts';
import { NO_UNDO } from '../words.ts';
import { contentSections } from './content.ts';
import { factsOf, flagsOf, stake } from './parts.ts';
import type { Section, Stake } from './types.ts';

type About = Pick<RequestView, 'id' | 'kind' | 'cancel_window'>;

/** An item's calls, each with its exact content. */
export function itemSections({ calls, flags }: ItemView): Section[] {
  const sections = calls.map((call): Section => {
    const stakes: Stake[] = [
      ...stake('amount', 'Amount', call.amount),
      ...stake('consequence', 'Consequence', call.consequence),
      ...stake('undo', 'Undo', call.undo),
    ];
    const isGrave = ['failed', 'denied', 'unknown', 'undo_failed'].includes(call.status);
    const later = call.is_resolved ? undefined : { waitsFor: [], knownAfter: () => 'known at its turn' };
    return {
      kind: 'call',
      caption: { summary: call.summary, place: `${call.step}, ${call.tool}, tier ${call.tier}` },
      sections: () => [
        ...(call.message === null ? [] : [{ kind: 'note', label: 'Note', text: call.message, isGrave } as const]),
        ...(stakes.length > 0 ? [{ kind: 'stakes', stakes } as const] : []),
        ...contentSections(call, later),
      ],
    };
  });
  return [...flagsOf(flags), ...sections];
}

export function setSections({ id, kind, cancel_window: span }: About, set: SetReview): Section[] {
  const isConfirmation = kind === 'confirm';
  const lasting = isConfirmation ? set.tools.filter(({ undoable }) => !undoable).map(({ tool }) => tool) : [];
  const stakes: Stake[] = [
    ...stake('amount', isConfirmation ? 'Total' : 'Total of these calls', set.amount),
    ...(lasting.length > 0
      ? [{ about: 'undo', label: 'Undo', text: `${NO_UNDO}: ${lasting.join(', ')}`, isGrave: true } as const]
      : []),
    ...stake('window', 'Window', span && `${span} to cancel once it is approved`),
  ];
  const others = [
    set.left_out > 0 && `${set.left_out} left out`,
    set.cannot_run > 0 && `${set.cannot_run} cannot run`,
  ].filter(Boolean);
  const facts = factsOf([
    [
      'Items',
      `${set.count}${set.count === set.total ? '' : ` of ${set.total}`}${others.length > 0 ? ` (${others.join(', ')})` : ''}`,
    ],
    ['Calls', set.tools.map(({ tool, calls, tier }) => `${calls} × ${tool}, tier ${tier}`)],
    ['Largest', set.count > 1 && set.largest.map(({ key, amount }) => `${amount}, for ${key}`)],
    ['Recipients', set.recipients > 0 && String(set.recipients)],
    [
      'Not covered',
      set.later.length > 0 &&
        `${set.later.join(', ')}: known only at its turn, and asked about then if it needs a person`,
    ],
    ['Pace', isConfirmation && paceOf(set)],
    ['Expected end', set.expected_end && { at: set.expected_end, text: 'since a limit paces it' }],
  ]);
  const { example, odd, odd_count: oddCount } = set;
  const text = `Leave out the ${count(set.cannot_run, 'item')} that cannot run before you approve. The set allows ${count(set.max_failures, 'failure')}.`;
  return [
    ...(set.must_leave_out ? [{ kind: 'note', label: 'It cannot be approved yet', text, isGrave: true } as const] : []),
    ...(stakes.length > 0 ? [{ kind: 'stakes', stakes } as const] : []),
    { kind: 'facts', facts },
    {
      kind: 'items',
      request: id,
      label: isConfirmation ? `${count(oddCount, 'item')} to look at` : count(oddCount, 'item'),
      odd,
      more: oddCount - odd.length,
      example: example && {
        label: `${set.count > 1 ? 'The first item' : 'The item'}: ${example.key}`,
        sections: () => itemSections(example),
      },
    },
  ];
}

function paceOf({ count: items, concurrency, max_failures: most }: SetReview): string {
  const width = items === 1 || concurrency === 1 ? 'One at a time' : `Up to ${concurrency} at a time`;
  return `${width}. It stops ${most === 0 ? 'at the first failure' : `once more than ${most} ${most === 1 ? 'has' : 'have'} failed`}`;
}
