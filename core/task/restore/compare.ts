// Sets what Temporal has seen of a task beside what the ledger holds, before any command is carried out.
import { RESTORE_BREAKER } from '../../policy/restore.ts';
import { sameJson, toJson } from '../../values/json.ts';
import { closeRequest } from '../approval/requests.ts';
import type { Command } from '../commands.ts';
import { end } from '../ending/end.ts';
import type { Revision } from '../revision.ts';
import { neverHad, versionIn } from '../stamps.ts';
import type { Doubt, Task } from '../types.ts';
import { BEYOND, marksOf, type Mark } from './marks.ts';

type Reach = Pick<Doubt, 'callsBefore' | 'undosFrom'>;

/** True if the command's sender has seen a state that the ledger has lost. */
export function compare(revision: Revision, command: Command): boolean {
  const { task, now } = revision;
  const { seen, restoredAt } = revision.prefetched;
  const handed = seen?.own && !seen.isFirstRun ? [seen.own] : [];
  const lost = marksOf(seen).filter(({ stamp }) => neverHad(task, stamp));
  if (lost.length > 0) {
    // A mark from before the last restore is explained by it. A later one shows another.
    const isNews = lost.some(({ at }) => at >= restoredAt);
    if (isNews) revision.emit('breaker_tripped', { breaker: RESTORE_BREAKER.id });
    takeInLost(revision, isNews ? now : restoredAt, lost, handed);
    return true;
  }
  const isUncompared = task.createdAt < restoredAt && (task.doubt?.since ?? 0) < restoredAt;
  // A cancel cannot wait for the workflow's word, and must not be told that nothing has happened.
  if (isUncompared && (seen || command.type === 'cancel'))
    widenDoubt(revision, restoredAt, seen?.own ? handed : [anythingSince(task, restoredAt)], []);
  return false;
}

function takeInLost(revision: Revision, since: number, lost: readonly Mark[], handed: readonly Mark[]): void {
  widenDoubt(revision, since, handed, lost);
  const furthest = Math.max(...lost.map(({ stamp }) => versionIn(stamp)));
  if (furthest >= revision.task.version - 1) revision.overtake(furthest);
  if (revision.task.ending || !lost.some(({ isStopped }) => isStopped)) return;
  if (revision.task.request?.kind !== 'unknown_outcome') closeRequest(revision, 'stale');
  revision.emit('task_cancelled', { action: 'restored' });
  const note = 'It had been stopped, or had failed, in the part of the ledger that a restore lost.';
  end(revision, { reason: 'cancelled', by: revision.actor.id, note, rollback: false });
}

/** With no word from Temporal. Only a task whose end the ledger remembers from before can have made no further call. */
function anythingSince({ ending, endedAt }: Task, restoredAt: number): Reach {
  return { callsBefore: ending === null || (endedAt ?? 0) >= restoredAt ? BEYOND : 0, undosFrom: 0 };
}

function widenDoubt(revision: Revision, since: number, reaches: readonly Reach[], lost: readonly Mark[]): void {
  const had = revision.task.doubt;
  const all = [...(had ? [had] : []), ...reaches, ...lost];
  const doubt = {
    since,
    callsBefore: Math.max(0, ...all.map(({ callsBefore }) => callsBefore)),
    undosFrom: Math.min(BEYOND, ...all.map(({ undosFrom }) => undosFrom)),
    sawUndos: lost.some(({ undosFrom }) => undosFrom < BEYOND) || had?.sawUndos === true,
    lostUntil: Math.max(had?.lostUntil ?? 0, ...lost.map(({ at }) => at)),
  };
  if (!sameJson(doubt, toJson(had))) revision.set({ doubt });
}
