// A failover that loses each task's latest commits, while Temporal keeps what it has.
import { setTimeout as sleep } from 'node:timers/promises';
import { hasEnded } from '../../core/api/views.ts';
import { RESTORE_BREAKER } from '../../core/policy/restore.ts';
import { takeOver, type Fault } from './faults.ts';
import type { Fleet } from './fleet.ts';
import { openJournal, type Journal } from './journal.ts';
import { isHeld } from './operator.ts';
import { insist, PATIENCE_MS, until } from './patience.ts';
import { cancel, type Case } from './person.ts';
import { look, playRound } from './round.ts';
import { pick } from './scenario.ts';

/** How long a failover takes at least. */
const FAILOVER_MS = 2500;
/** A task that was put back to the middle of some work is overdue, and so woken, well within this. */
const NOTICE_MS = 120_000;

/** With `isDeclared` the worker dies too, with all that it knew, and the operator says that commits were lost. */
export async function playLoss(fleet: Fleet, cases: Case[], isDeclared: boolean): Promise<void> {
  const journal = await insist(() => openJournal(fleet.place));
  await playRound(fleet, failover(journal, cases, isDeclared), cases).finally(() => journal.close());
}

function failover(journal: Journal, cases: Case[], isDeclared: boolean): Fault {
  const versions = new Map<Case, number | null>();
  return {
    spares: () => Number(isDeclared),
    async ripen(fleet) {
      await Promise.all(cases.map(async (task) => versions.set(task, await ripen(fleet, task))));
      await sleep(FAILOVER_MS);
    },
    async strike({ fleet, spares, hit }) {
      const [worker] = fleet.workers;
      const cuts = cases.map((task) => ({
        task,
        id: task.id,
        // A person's command is lost with all that came of it and nothing before, which leaves the least to notice.
        depth: versions.get(task) ? 1 : pick(`${task.id} depth`, [1, 1, 2, 3, 6]),
        from: versions.get(task) ?? null,
      }));
      if (isDeclared) await worker.kill();
      const at = Date.now();
      await journal.lose(cuts, ({ task }, lost) => void (task.loss = { ...lost, at, noticedAt: null }));
      if (isDeclared) await insist(() => fleet.approver.tripBreaker(RESTORE_BREAKER.id));
      hit(cases.flatMap(({ id, loss }) => (loss ? [id] : [])));
      // The cancels that come at once get in before any worker has been back to the ledger.
      await (isDeclared ? takeOver(fleet, spares) : sleep(500).then(() => worker.ask('open', 'release')));

      await until(async () => (await journal.trippedAfter(at)) !== undefined, NOTICE_MS, 500);
      const noticedAt = (await journal.trippedAfter(at)) ?? null;
      for (const { loss } of cases) if (loss) loss.noticedAt = noticedAt;
      await until(async () => !(await isHeld(fleet)), PATIENCE_MS, 500);
    },
  };
}

/** Brings a task to a point that takes more than a trap. Gives the version that must be lost, if it is not the latest. */
async function ripen(fleet: Fleet, task: Case): Promise<number | null> {
  const { id, point } = task;
  const reach = (check: () => boolean | Promise<boolean>) => until(check, PATIENCE_MS, 1000);
  const end = () => reach(async () => hasEnded(await look(fleet, id)));
  if (point === 'cancelled-in-window' || point === 'cancelled-in-queue') {
    await reach(async () => fleet.sightings.get(id) === 'held' || (await look(fleet, id)).status === 'staged');
    const sentAt = Date.now();
    const version = await cancel(fleet, task);
    await reach(() => wasWoken(fleet, id, sentAt));
    return version;
  }
  if (point !== 'ended' && point !== 'undone-later') return null;
  await end();
  const undone = point === 'undone-later' ? await insist(() => fleet.approver.undo(id)) : undefined;
  if (undone) await end();
  fleet.sightings.set(id, 'held');
  return undone?.version ?? null;
}

async function wasWoken({ temporal }: Fleet, id: string, since: number): Promise<boolean> {
  const { events } = await temporal.workflow.getHandle(id).fetchHistory();
  return (events ?? []).some(
    ({ eventTime: time, workflowExecutionSignaledEventAttributes: signal }) =>
      signal && Number(time?.seconds) * 1000 + (time?.nanos ?? 0) / 1e6 >= since,
  );
}
