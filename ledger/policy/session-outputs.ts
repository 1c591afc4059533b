// Reads what the tools of a task's session have said, skipping what cannot hold the values that are sought.
import { LRUCache } from 'lru-cache';
import { sessionsOf } from '../../core/policy/agents.ts';
import { Passage } from '../../core/policy/tracing/passage.ts';
import type { Suspect } from '../../core/policy/tracing/suspect.ts';
import type { Output } from '../../core/policy/tracing/trace.ts';
import { outputOf } from '../../core/task/content/provenance.ts';
import { maskerOf } from '../../core/task/content/secrets.ts';
import type { Task } from '../../core/task/types.ts';
import type { Db } from '../drivers/database.ts';
import { prepared } from '../drivers/queries.ts';
import { withLarge } from '../large/load.ts';
import type { Ledger } from '../ledger.ts';
import { loadStep, untrustedKey } from '../tasks/store.ts';

const SIEVES_BYTES = 64 * 2 ** 20;
/** A sieve takes this much beside its bits, with its key. */
const ENTRY_BYTES = 300;

const FEW = 20;
/** Every call of a set could otherwise look at the outputs of all the others. */
const MOST_TRUSTED = 1000;

/** A step, with a stamp that changes when its output does. */
interface Row {
  task: string;
  position: number;
  stamp: string | null;
}

export function createSieves(): Ledger['sieves'] {
  return new LRUCache({ maxSize: SIEVES_BYTES, sizeCalculation: ({ bytes }) => bytes + ENTRY_BYTES });
}

const keysOf = (task: Task): string[] => sessionsOf(task).map((session) => untrustedKey({ ...task, session }));

const selectUntrusted = prepared((db, { key }: { key: string }) =>
  db.selectFrom('steps').select(['task', 'position', 'output_stamp as stamp']).where('untrusted_in', '=', key),
);

export async function untrustedRows(db: Db, task: Task): Promise<Row[]> {
  return (await Promise.all(keysOf(task).map((key) => selectUntrusted(db, { key })))).flat();
}

export async function hasReadUntrusted(db: Db, task: Task): Promise<boolean> {
  const rows = db.selectFrom('steps').select('position').where('untrusted_in', 'in', keysOf(task));
  return (await rows.limit(1).executeTakeFirst()) !== undefined;
}

/** The latest first. */
export function trustedRows(db: Db, task: Task): Promise<Row[]> {
  return db
    .selectFrom('tasks')
    .innerJoin('steps', 'steps.task', 'tasks.id')
    .select(['steps.task', 'steps.position', 'steps.output_stamp as stamp'])
    .where('tasks.session_id', 'in', sessionsOf(task))
    .where('tasks.user_id', '=', task.user)
    .where('steps.untrusted_in', 'is', null)
    .where('steps.output_stamp', 'is not', null)
    .orderBy('tasks.seq', 'desc')
    .orderBy('steps.position', 'desc')
    .limit(MOST_TRUSTED)
    .execute();
}

/**
 * Gives each output with those of `sought` that it may hold, until none is left. An output is read once for its sieve, and
 * after that only if the sieve says that it may hold one.
 */
export async function* outputsWith(
  ledger: Ledger,
  task: Task,
  rows: readonly Row[],
  sought: ReadonlySet<Suspect>,
): AsyncGenerator<[Output, Suspect[]]> {
  const { database, sieves } = ledger;
  // A session that is too large for its sieves to be kept would otherwise have them all made again at every call.
  let room = SIEVES_BYTES / 2;
  for (const row of rows) {
    if (sought.size === 0) return;
    const key = `${row.task}/${row.position}/${row.stamp}`;
    const known = sieves.get(key);
    room -= known ? known.bytes + ENTRY_BYTES : 0;
    const possible = [...sought].filter((suspect) => !known || suspect.mayBeIn(known));
    const output = possible.length > 0 && (await database.read(({ db }) => readOutput(ledger, db, task, row)));
    if (!output) continue;
    // With a set's thousands of values, even the first search is quicker through a sieve.
    const sieve = known ?? (room > 0 || possible.length > FEW ? output.text.sieve() : undefined);
    if (!known && sieve && room > 0) {
      sieves.set(key, sieve);
      room -= sieve.bytes + ENTRY_BYTES;
    }
    yield [output, possible.filter((suspect) => !sieve || suspect.mayBeIn(sieve))];
  }
}

async function readOutput(ledger: Ledger, db: Db, task: Task, row: Row): Promise<Output | undefined> {
  const step = await loadStep(ledger, db, row.task, row.position);
  if (!step) return undefined;
  // A service can name any user and session, and must not get to read another service's results that way.
  const owner = await db.selectFrom('tasks').select('requested_by').where('id', '=', row.task).executeTakeFirst();
  const maySee = task.requestedBy === task.user || task.requestedBy === owner?.requested_by;
  const read = (): Output => {
    const [output, hide] = [outputOf(step), maskerOf(step)];
    let shown: Passage | undefined;
    return {
      tool: step.tool,
      parameters: step.call?.parameters ?? {},
      text: new Passage(output),
      shown: () => (shown ??= new Passage(maySee ? hide(output) : null)),
    };
  };
  return withLarge(ledger, () => [], read, db);
}
