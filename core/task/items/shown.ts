// What a request about a set's items shows: how many, how much in all, and which few are odd.
import { headlineOf, isAlarm } from '../../policy/flags.ts';
import type { RequestKind, Shown, ShownRow, ShownSet } from '../../stored/request.ts';
import { highestTier } from '../../tool/catalogue.ts';
import { formatDuration } from '../../values/duration.ts';
import { hashJson } from '../../values/hash.ts';
import { distinct } from '../../values/json.ts';
import { formatMoney, formatTotal } from '../../values/money.ts';
import { count, listed, shortened } from '../../values/prose.ts';
import { maskerOf } from '../content/secrets.ts';
import { phaseOf } from '../moves.ts';
import { nameOf } from '../pages.ts';
import { callsOf, countsOf, countTagged, failuresAllowed, hasTooManyFailures, keyOf, tagged } from '../standing.ts';
import type { Item, Step, Task } from '../types.ts';
import { summaryOfRow } from './row-summary.ts';
import { rowOf } from './rows.ts';
import { callsAsked, cannotRun, itemsAsked } from './subjects.ts';
import { paceOf, wholeOf } from './whole.ts';

const MOST_ODD = 10;
const LONGEST_NOTE = 300;

/** In place of the parts of a request that would describe the set as one call. */
export function shownOfSet(task: Task, kind: RequestKind, step: Step): Partial<Shown> {
  const asked = itemsAsked(task, kind, step);
  const rows = asked.map((item) => rowOf(task, item));
  const items = kind === 'confirm' ? asked.filter((item) => !cannotRun(item)) : asked;
  const calls = items.flatMap((item) => callsAsked(kind, item));
  const { total, left_out } = countsOf(task, step);
  const { amounts, recipients } = wholeOf(task, calls);
  const open = kind === 'confirm' ? callsOf(task, step, 'open') : [];
  const odd = oddOnes(asked, rows);
  const set: ShownSet = {
    step: step.id,
    count: items.length,
    total,
    left_out,
    cannot_run: asked.length - items.length,
    must_leave_out: kind === 'confirm' && hasTooManyFailures(task, step),
    max_failures: failuresAllowed(task, step),
    concurrency: step.set?.concurrency ?? 1,
    tools: toolsOf(calls),
    amounts_money: amounts,
    largest: amounts.flatMap(({ currency }) => largestOf(kind, items, currency)),
    recipients,
    later: [...new Set(open.filter(({ isLate }) => isLate).map(nameOf))],
    odd: odd.slice(0, MOST_ODD),
    odd_count: odd.length,
    example: rows[asked.findIndex((item) => item === items[0])] ?? null,
    paceMs: paceOf(open),
  };
  const digest = hashJson([
    kind,
    step.id,
    calls.map(({ id, call, traits }) => [id, call?.hash, traits.definition]),
    set.odd_count,
    set.cannot_run,
  ]);
  return {
    set,
    rows,
    digest,
    ...(kind === 'confirm'
      ? confirmation(task, step, set, calls)
      : trouble(kind, step, set, calls, countTagged(task, step, 'stopped'))),
  };
}

function toolsOf(calls: readonly Step[]): ShownSet['tools'] {
  const tools = new Map<string, ShownSet['tools'][number]>();
  for (const { tool, verdict, traits } of calls) {
    const had = tools.get(tool);
    const undoable = traits.undoable || traits.effect === 'read';
    tools.set(tool, { tool, calls: (had?.calls ?? 0) + 1, tier: highestTier(had?.tier, verdict.tier), undoable });
  }
  return [...tools.values()];
}

function largestOf(kind: RequestKind, items: readonly Item[], currency: string): ShownSet['largest'] {
  const amounts = items.flatMap((item) =>
    callsAsked(kind, item).flatMap(({ call }) =>
      call?.facts.amount?.currency === currency ? [{ item, money: call.facts.amount }] : [],
    ),
  );
  const [largest] = amounts.toSorted((a, b) => b.money.minor - a.money.minor);
  return largest ? [{ key: keyOf(largest.item), amount: formatMoney(largest.money) }] : [];
}

/** What sets each item apart from the others of its set: an amount far above theirs, or a call that one of them makes too. */
function peculiaritiesOf(items: readonly Item[]): string[][] {
  const callers = new Map<string, string>();
  return items.map((item) =>
    item.flatMap((step) => {
      const call = step.call && step.verdict.tier >= 3 ? `${step.tool}/${step.call.hash}` : step.id;
      const twin = callers.get(call) ?? keyOf(item);
      callers.set(call, twin);
      const outsize = step.flags
        .filter(({ code }) => code === 'unusual_amount')
        .map(({ message }) => maskerOf(step)(message));
      return [...outsize, ...(twin === keyOf(item) ? [] : [`It makes the same call as item ${twin}.`])];
    }),
  );
}

/** Those with trouble first, then the peculiar ones, and then by how rare their flags are. A flag that most items have singles out none. */
function oddOnes(items: readonly Item[], rows: readonly ShownRow[]): ShownSet['odd'] {
  const spread = new Map<string, number>();
  for (const { flags } of rows)
    for (const code of new Set(flags.map((flag) => flag.code))) spread.set(code, (spread.get(code) ?? 0) + 1);
  const peculiarities = peculiaritiesOf(items);
  return rows
    .map((row, index) => {
      const own = peculiarities[index] ?? [];
      const rare = row.flags.filter(({ code }) => (spread.get(code) ?? 0) * 2 <= rows.length);
      const rank =
        row.message === null ? (own.length > 0 ? 0 : Math.min(...rare.map(({ code }) => spread.get(code) ?? 0))) : -1;
      return {
        row,
        rank,
        notes: [...new Set([row.message ?? [], own, rare.map(({ message }) => headlineOf(message))].flat())],
      };
    })
    .filter(({ notes }) => notes.length > 0)
    .toSorted((a, b) => a.rank - b.rank)
    .map(({ row, notes }) => ({
      key: row.key,
      summary: shortened(summaryOfRow(row), LONGEST_NOTE),
      notes: notes.map((note) => shortened(note, LONGEST_NOTE)),
    }));
}

function describeCalls({ tools, amounts_money: amounts }: ShownSet): string {
  const total = formatTotal(amounts);
  return (
    listed(
      tools.map(({ tool, calls }) => `${calls} × ${tool}`),
      5,
    ) + (total ? `, ${total} in all` : '')
  );
}

const MOST_KEPT_NAMED = 5;
const FATES = {
  rollback:
    'An item that fails has its earlier steps undone. If the set or a later step fails, all that can be undone is.',
  ask: 'What was done stands. If the set fails, a person chooses to retry the rest, roll back or keep.',
  keep: 'What was done stands, with its undo on offer where it has one.',
};

function fateOf({ onFailure }: Task, calls: readonly Step[]): string {
  const kept = calls.filter(({ keep }) => keep);
  if (kept.length === 0 || onFailure === 'keep') return FATES[onFailure];
  if (kept.length === calls.length) return FATES.keep;
  return `${FATES[onFailure]} A rollback leaves ${listed([...new Set(kept.map(nameOf))], MOST_KEPT_NAMED)} standing.`;
}

/** Such as `Left out by ann: O1, O7.` Whoever is asked next need not be the one who did it. */
function whoLeftOut(task: Task, step: Step): string[] {
  const items = tagged(task, step, 'is_left_out');
  const people = distinct(items.flatMap(([{ entry }]) => entry?.leftOutBy ?? []));
  const keys = maskerOf(step)(listed(items.map(keyOf), MOST_ODD));
  return people.length > 0 ? [`Left out by ${people.join(', ')}: ${keys}.`] : [];
}

function confirmation(task: Task, step: Step, set: ShownSet, calls: readonly Step[]): Partial<Shown> {
  const { verdict } = step;
  const waitMs = Math.max(verdict.windowMs, verdict.coolingMs);
  const [only, another] = set.amounts_money;
  // What is left after the last call that each limit counts.
  const limits = calls.flatMap(({ verdict: each }) =>
    each.limits.map((left, i) => [each.limitsLeft?.[i]?.id ?? left, left] as const),
  );
  return {
    actions: set.must_leave_out ? ['edit', 'reject'] : ['approve', 'reject', 'edit'],
    summary: `${count(set.count, 'item')}: ${describeCalls(set)}`,
    why: [
      ...whoLeftOut(task, step),
      ...(verdict.why.length > 0 ? verdict.why : ['It was edited, changed or tried again, so it needs a yes.']),
    ],
    if_later_failure: fateOf(task, calls),
    limits: [...new Map(limits).values()],
    phrase: verdict.tier < 4 ? null : only && !another ? formatMoney(only) : String(set.count),
    reauth_required: verdict.reauth,
    approvers: verdict.approvers,
    cancel_window: waitMs > 0 ? formatDuration(waitMs) : null,
    flags: verdict.flags,
    recommended: verdict.flags.some(isAlarm) ? 'reject' : 'review',
  };
}

function trouble(
  kind: RequestKind,
  step: Step,
  set: ShownSet,
  calls: readonly Step[],
  stopped: number,
): Partial<Shown> {
  const some = `${count(set.count, 'item')} of the set ${step.id}`;
  if (kind === 'failure') {
    const why = [
      maskerOf(step)(step.message ?? ''),
      `A retry takes up ${count(set.count + stopped, 'item')}, each at its first step that is not done, and asks again.`,
    ];
    return { summary: `The set ${step.id} ${step.state === 'denied' ? 'was denied' : 'failed'}`, why };
  }
  if (kind === 'undo_failed') return { summary: `The undo failed for ${some}`, why: ['Their effects still stand.'] };
  const what = calls.map(phaseOf)[0] === 'undo' ? 'undo' : 'call';
  return {
    summary: `Did the ${what} happen for ${some}? ${describeCalls(set)}`,
    why: [
      'Look at the provider, and answer for the items that you name. Nothing runs or is undone until all are settled.',
    ],
  };
}
