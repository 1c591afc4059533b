// Sets what Temporal has seen of a task beside what the ledger holds, before any command is carried out.
import { RESTORE_BREAKER } from '../../policy/restore.ts';
import { sameJson, toJson } from '../../values/json.ts';
import { closeRequest } from '../approval/requests.ts';
import type { Command } from '../commands.ts';
import { end } from '../ending/end.ts';
import type { Draft } from '../revision.ts';
import { neverHad, versionIn } from '../stamps.ts';
import type { Doubt, Task } from '../types.ts';
import { BEYOND, marksOf, type Mark } from './marks.ts';

type Reach = Pick<Doubt, 'callsBefore' | 'undosFrom'>;

/** True if the command's sender has seen a state that the ledger has lost. */
export function compare(draft: Draft, command: Command): boolean {
  const { task, now } = draft;
  const { seen, restoredAt } = draft.situation;
  const handed = seen?.own && !seen.isFirstRun ? [seen.own] : [];
  const lost = marksOf(seen).filter(({ stamp }) => neverHad(task, stamp));
  if (lost.length > 0) {
    // A mark from before the last restore is explained by it. A later one shows another.
    const isNews = lost.some(({ at }) => at >= restoredAt);
    if (isNews) draft.emit('breaker_tripped', { breaker: RESTORE_BREAKER.id });
    takeInLost(draft, isNews ? now : restoredAt, lost, handed);
    return true;
  }
  const isUncompared = task.createdAt < restoredAt && (task.doubt?.since ?? 0) < restoredAt;
  // A cancel cannot wait for the workflow's word, and must not be told that nothing has happened.
  if (isUncompared && (seen || command.type === 'cancel'))
    widenDoubt(draft, restoredAt, seen?.own ? handed : [anythingSince(task, restoredAt)], []);
  return false;
}

function takeInLost(draft: Draft, since: number, lost: readonly Mark[], handed: readonly Mark[]): void {
  widenDoubt(draft, since, handed, lost);
  const furthest = Math.max(...lost.map(({ stamp }) => versionIn(stamp)));
  if (furthest >= draft.task.version - 1) draft.overtake(furthest);
  if (draft.task.ending || !lost.some(({ isStopped }) => isStopped)) return;
  if (draft.task.request?.kind !== 'unknown_outcome') closeRequest(draft, 'stale');
  draft.emit('task_cancelled', { action: 'restored' });
  const note = 'It had been stopped, or had failed, in the part of the ledger that a restore lost.';
  end(draft, { reason: 'cancelled', by: draft.actor.id, note, rollback: false });
}

/** With no word from Temporal. Only a task whose end the ledger remembers from before can have made no further call. */
function anythingSince({ ending, endedAt }: Task, restoredAt: number): Reach {
  return { callsBefore: ending === null || (endedAt ?? 0) >= restoredAt ? BEYOND : 0, undosFrom: 0 };
}

function widenDoubt(draft: Draft, since: number, reaches: readonly Reach[], lost: readonly Mark[]): void {
  const had = draft.task.doubt;
  const all = [...(had ? [had] : []), ...reaches, ...lost];
  const doubt = {
    since,
    callsBefore: Math.max(0, ...all.map(({ callsBefore }) => callsBefore)),
    undosFrom: Math.min(BEYOND, ...all.map(({ undosFrom }) => undosFrom)),
    sawUndos: lost.some(({ undosFrom }) => undosFrom < BEYOND) || had?.sawUndos === true,
    lostUntil: Math.max(had?.lostUntil ?? 0, ...lost.map(({ at }) => at)),
  };
  if (!sameJson(doubt, toJson(had))) draft.set({ doubt });
}
