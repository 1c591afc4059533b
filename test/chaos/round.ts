// One round: bring many tasks to their points, strike once, and see every task to its end.
import { setTimeout as sleep } from 'node:timers/promises';
import { hasEnded, type TaskView } from '../../core/view/schema.ts';
import type { Fault } from './faults.ts';
import type { Fleet } from './fleet.ts';
import { insist, PATIENCE_MS, until } from './patience.ts';
import { attend, callsUnderWay, cancel, unlessOvertaken, type Case } from './person.ts';
import { isInside } from './scenario.ts';

/** Less than an activity's own time limit. A task that is not there by then is judged, but not counted as faulted. */
const GATHER_MS = 35_000;
const ADVANCE_MS = 4000;

export const look = ({ approver }: Fleet, id: string): Promise<TaskView> => insist(() => approver.task(id));

export async function playRound(fleet: Fleet, fault: Fault, cases: Case[]): Promise<void> {
  const spares = Array.from({ length: fault.spares(fleet) }, fleet.spare);
  await Promise.all(spares.map((spare) => spare.ask('underWay')));
  const [worker] = fleet.workers;
  const over = new AbortController();
  const reactions: Promise<void>[] = [];
  const hit = (ids: string[]): void => {
    for (const task of cases.filter(({ id }) => ids.includes(id))) {
      if (fleet.sightings.get(task.id) === 'held') task.hitAt = Date.now();
      reactions.push(react(fleet, task));
    }
  };
  let isStruck = false;
  const play = async (): Promise<void> => {
    await gather(fleet, cases);
    const ids = cases.map(({ id }) => id);
    const missed = new Set(ids);
    await fault.strike({
      fleet,
      ids,
      spares,
      hit(some) {
        for (const id of some) missed.delete(id);
        hit(some);
      },
    });
    isStruck = true;
    fleet.restock();
    if (worker.isAlive()) await worker.ask('open', 'release');
    await Promise.all([...reactions, ...cases.filter(({ id }) => missed.has(id)).map((task) => react(fleet, task))]);
    await drain(fleet, cases);
  };
  const isHit = (task: Case) => isStruck || task.hitAt !== null;
  await Promise.all([attend(fleet, cases, isHit, over.signal), play().finally(() => over.abort())]);
  await Promise.all(fleet.workers.splice(1).map((old) => old.kill()));
}

async function gather(fleet: Fleet, cases: Case[]): Promise<void> {
  const { sightings, workers, requester } = fleet;
  const [worker] = workers;
  const are = (tasks: Case[], ...where: string[]) => tasks.every(({ id }) => where.includes(sightings.get(id) ?? ''));
  await worker.ask('arm', cases);
  for (const { id, plan } of cases) await insist(() => requester.submit({ id, plan, apply: true }));
  const isThere = async () => {
    for (const { id } of cases.filter((task) => task.point === 'window' && !sightings.has(task.id))) {
      if ((await look(fleet, id)).status === 'staged') sightings.set(id, 'held');
    }
    return are(cases, 'near', 'held');
  };
  await until(isThere, GATHER_MS, 300);
  const [inside, outside] = [true, false].map((is) => cases.filter(({ point }) => isInside(point) === is));
  await worker.ask('open', 'advance');
  await until(() => are(outside ?? [], 'held'), ADVANCE_MS);
  await worker.ask('open', 'enter');
  await until(() => are(inside ?? [], 'held'), ADVANCE_MS / 4);
}

/** What people do while the fault lasts: cancel, and release a window. */
async function react(fleet: Fleet, task: Case): Promise<void> {
  const { id, cancelAfterMs, point } = task;
  const release = async () => {
    const isPast = async () => {
      const view = await look(fleet, id);
      if (view.status === 'staged')
        await insist(() => fleet.approver.release(id, { step: 'b' })).catch(unlessOvertaken);
      return hasEnded(view);
    };
    await until(isPast, PATIENCE_MS, 1000);
  };
  await Promise.all([
    cancelAfterMs === null ? undefined : sleep(cancelAfterMs).then(() => cancel(fleet, task)),
    point === 'window' ? release() : undefined,
  ]);
}

/** Ends when all is quiet, or when no task at all has moved for a long time. A slow machine still moves some. */
async function drain(fleet: Fleet, cases: Case[]): Promise<void> {
  const versions = new Map<string, number>();
  let movedAt = Date.now();
  let live = cases;
  for (let quiet = 0; quiet < 2 && Date.now() - movedAt < PATIENCE_MS; await sleep(1000)) {
    // A late result reopens a task that has ended, so in the end all are looked at again.
    const isLast = live.length === 0 && (await callsUnderWay(fleet)).length === 0;
    const views = await Promise.all((isLast ? cases : live).map(({ id }) => look(fleet, id)));
    for (const { id, version } of views) {
      if (versions.get(id) !== version) movedAt = Date.now();
      versions.set(id, version);
    }
    live = cases.filter(({ id }) => views.some((view) => view.id === id && !hasEnded(view)));
    quiet = isLast && live.length === 0 ? quiet + 1 : 0;
  }
}
