// Loading and storing a task. Only the steps that changed are written or read, so a command's cost is not the plan's.
import { sql, type Insertable, type Updateable } from 'kysely';
import { setImmediate } from 'node:timers/promises';
import { BelayerError } from '../../core/errors/refusal.ts';
import { selects } from '../../core/policy/match.ts';
import { eraseAt } from '../../core/task/ending/erase.ts';
import { focusOf, statusOf } from '../../core/task/focus.ts';
import { readyAt } from '../../core/task/next.ts';
import { outlineOf } from '../../core/task/outline.ts';
import { changedSteps, everyStep, findStep, isInItem, withStep, type HasSteps } from '../../core/task/pages.ts';
import { lastInCommon, stampOf } from '../../core/task/stamps.ts';
import type { Outline, Step, Task } from '../../core/task/types.ts';
import type { Sealed } from '../crypto/codec.ts';
import type { Db, Transaction } from '../drivers/database.ts';
import { inBatches, prepared } from '../drivers/queries.ts';
import { largesOf, openRow, sealRow, weights, type Large } from '../large/rows.ts';
import type { Ledger } from '../ledger.ts';
import { storeTallies } from '../policy/tallies.ts';
import { indexTask } from '../search/index-task.ts';
import type { Tables } from '../tables.ts';
import { changeOf } from './changes.ts';
import { storeLocks } from './locks.ts';
import { sharer } from './sharing.ts';

/** The row of the task itself. Format 1 stored no outline. */
export type Head = Omit<Task, 'steps' | 'items'> & { stepCount: number; outline?: Outline };

const ROWS_AT_ONCE = 500;

const selectHead = prepared((db, { id, known }: { id: string; known: string }) =>
  db
    .selectFrom('tasks')
    .select(sql<Sealed | null>`case when coalesce(stamp, version || '-') = ${known} then null else head end`.as('head'))
    .where('id', '=', id),
);
const selectSteps = prepared((db, { id, known, after }: { id: string; known: number; after: number }) =>
  db
    .selectFrom('steps')
    .select(['task', 'position', 'body'])
    .where('task', '=', id)
    .where('position', '>', after)
    .where('version', '>', known)
    .orderBy('position')
    .limit(ROWS_AT_ONCE),
);
const selectStep = prepared((db, { task, position }: { task: string; position: number }) =>
  db.selectFrom('steps').select(['task', 'position', 'body']).where('task', '=', task).where('position', '=', position),
);
const insertHead = prepared((db, row: Insertable<Tables['tasks']>) => db.insertInto('tasks').values(row));
const updateHead = prepared((db, { id, ...row }: Updateable<Tables['tasks']> & { id: string }) =>
  db.updateTable('tasks').set(row).where('id', '=', id),
);
const upsertSteps = prepared((db, _, rows: Tables['steps'][]) =>
  db
    .insertInto('steps')
    .values(rows)
    .onConflict((conflict) =>
      conflict.columns(['task', 'position']).doUpdateSet((row) => ({
        version: row.ref('excluded.version'),
        untrusted_in: row.ref('excluded.untrusted_in'),
        output_stamp: row.ref('excluded.output_stamp'),
        body: row.ref('excluded.body'),
      })),
    ),
);

function remember({ cache }: Ledger, task: Task): void {
  if (cache.peek(task.id) !== task) cache.set(task.id, task);
}

export const untrustedKey = ({ user, session }: Pick<Task, 'user' | 'session'>): string => `${user}/${session}`;

function openStep(ledger: Ledger, { task, position, body }: { task: string; position: number; body: Sealed }): Step {
  return openRow(ledger, { task, place: `${task}/${position}` }, body) as Step;
}

export async function loadStep(ledger: Ledger, db: Db, task: string, position: number): Promise<Step | undefined> {
  const [row] = await selectStep(db, { task, position });
  return row && openStep(ledger, row);
}

/** The steps that changed after a version, in order. A set's rows are read a few at a time. */
async function* stepsAfter(ledger: Ledger, db: Db, id: string, known: number): AsyncGenerator<Step> {
  for (let after = -1; ;) {
    const rows = await selectSteps(db, { id, known, after });
    for (const row of rows) yield openStep(ledger, row);
    if (rows.length < ROWS_AT_ONCE) return;
    after = rows.at(-1)?.position ?? Infinity;
    await setImmediate();
  }
}

export async function loadTask(ledger: Ledger, db: Db, id: string): Promise<Task | undefined> {
  const cached = ledger.cache.get(id);
  const [row] = await selectHead(db, { id, known: cached ? stampOf(cached) : '' });
  if (!row?.head) return row && cached;
  const opened = openRow(ledger, { task: id, place: id }, row.head) as Head;
  const { stepCount, outline: _outline, ...head } = opened;
  // The cached steps are of use only as far as the stored task has grown from the same states.
  const common = cached && lastInCommon(cached, head);
  const { steps, items } =
    (common && (await stepsOf(ledger, db, id, cached, common))) || (await stepsOf(ledger, db, id));
  return weighedAs(opened, { ...head, steps: steps.slice(0, stepCount), ...(items && { items }) });
}

/** Brings cached steps up to date from the version `known`. Gives nothing if one of them is from a commit that was lost. */
async function stepsOf(ledger: Ledger, db: Db, id: string): Promise<HasSteps>;
async function stepsOf(ledger: Ledger, db: Db, id: string, cached: Task, known: number): Promise<HasSteps | undefined>;
async function stepsOf(
  ledger: Ledger,
  db: Db,
  id: string,
  cached?: Task,
  known: number = 0,
): Promise<HasSteps | undefined> {
  const steps = [...(cached?.steps ?? [])];
  let items = cached?.items;
  const doubtful = cached && cached.version > known ? everyStep(cached).filter(({ version }) => version > known) : [];
  const unconfirmed = new Set(doubtful.map(({ index }) => index));
  const shared = sharer();
  for await (const step of stepsAfter(ledger, db, id, known)) {
    unconfirmed.delete(step.index);
    if (isInItem(step)) items = withStep(items, shared(step));
    else steps[step.index] = step;
  }
  return unconfirmed.size === 0 ? { steps, items } : undefined;
}

/** A write may see what is not committed yet, so only a read fills the cache with what it loads. */
export function readTask(ledger: Ledger, id: string): Promise<{ task: Task | undefined; now: number }> {
  return ledger.database.read(async (snapshot) => {
    const task = await loadTask(ledger, snapshot.db, id);
    if (task) remember(ledger, task);
    return { task, now: await snapshot.now() };
  });
}

/** For work on many tasks, which one damaged row must not stop. */
export function unlessDamaged({ log }: Ledger, id: string, error: unknown): undefined {
  if (!(error instanceof BelayerError && error.code === 'internal')) throw error;
  log.error({ task: id }, error.refusal.message);
}

export function readUnlessDamaged(ledger: Ledger, id: string): Promise<{ task: Task | undefined } | undefined> {
  return readTask(ledger, id).catch((error: unknown) => unlessDamaged(ledger, id, error));
}

/** `dueAt` undefined leaves it as it is. */
export async function storeTask(
  ledger: Ledger,
  transaction: Transaction,
  change: { before: Task | undefined; task: Task; now: number; dueAt: number | null | undefined },
): Promise<void> {
  const { db } = transaction;
  const { before, task, now, dueAt } = change;
  const { steps, items: _items, ...rest } = task;
  const head: Head = { ...rest, stepCount: steps.length, outline: outlineOf(task) };
  // An erasure has deleted the large values of the version before.
  const isErasure = task.erasure?.version === task.version;
  const knownOf = (was: object | undefined): readonly Large[] => (isErasure ? [] : largesOf(was));
  const { version, status, updated_at, ...identity } = changeOf(task, now);
  const row = {
    version,
    status,
    updated_at,
    stamp: stampOf(task),
    tool: toolAt(ledger, task),
    ended_at: task.endedAt,
    due_at: dueAt,
    progress_by: progressBy(task),
    erase_at: eraseAt(task),
    head: await sealRow(ledger, db, { kind: 'task', task: task.id, place: task.id }, head, knownOf(before)),
  };
  weighedAs(head, task);
  // Naming a column makes SQLite write its index again, even with the same value.
  const isSame = before && statusOf(before) === status;
  if (before) await updateHead(db, { id: task.id, ...row, status: isSame ? undefined : status });
  else await insertHead(db, { ...identity, ...row, created_at: task.createdAt, parent: task.parent?.workflow ?? null });

  await storeLocks(ledger, transaction, before, task);
  const changed = changedSteps(before, task);
  if (!isErasure) await indexTask(ledger, db, { before, task, changed });
  for (const batch of inBatches(changed)) {
    const rows = [];
    for (const step of batch)
      rows.push(await stepRow(ledger, db, task, step, knownOf(before && findStep(before, step.index))));
    await upsertSteps(db, ...rows);
    // What an erased step counted towards, it goes on counting towards.
    if (!isErasure) await storeTallies(ledger, db, before, task, batch);
    // SQLite answers at once, so thousands of rows would keep heartbeats from being sent.
    if (changed.length > batch.length) await setImmediate();
  }
  transaction.afterCommit(() => {
    remember(ledger, task);
    ledger.changes.publish(changeOf(task, now));
  });
}

/** The tool whose turn it is, by which a breaker finds the tasks that it holds. A set has several, so it names one that is held. */
function toolAt({ settings }: Ledger, task: Task): string | null {
  const step = focusOf(task);
  const breaker = settings.policy.breakers.find(({ id }) => id === task.haltedBy);
  return ((breaker && step?.set?.steps.find(({ traits }) => selects(breaker, traits))) ?? step)?.tool ?? null;
}

/** A planner is given its time. A task that is stalled has not progressed since that began, however often it tries. */
function progressBy(task: Task): number | null {
  const ready = readyAt(task);
  if (ready === null) return null;
  return task.stall?.since ?? ready + (task.authoring?.isOwed ? task.authoring.timeoutMs : 0);
}

async function stepRow(
  ledger: Ledger,
  db: Db,
  task: Task,
  step: Step,
  known: readonly Large[],
): Promise<Tables['steps']> {
  const hasOutput = step.result !== undefined || step.attempts.some(({ error }) => error !== null);
  return {
    task: task.id,
    position: step.index,
    version: task.version,
    untrusted_in: hasOutput && step.traits.untrusted ? untrustedKey(task) : null,
    output_stamp: hasOutput ? stampOf(task) : null,
    body: await sealRow(ledger, db, { kind: 'step', task: task.id, place: `${task.id}/${step.index}` }, step, known),
  };
}

function weighedAs(head: Head, task: Task): Task {
  weights.set(task, weights.get(head) ?? { bytes: 0, larges: [] });
  return task;
}
