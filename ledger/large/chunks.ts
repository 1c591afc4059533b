// The table `chunks`. A large value is cut into chunks, each named by a keyed hash of what it holds. So a text that is
// in a step's parameters, in its call and in a request is stored once.
import { refuse } from '../../core/errors/refusal.ts';
import type { Json } from '../../core/values/json.ts';
import { damaged } from '../crypto/codec.ts';
import type { Db } from '../drivers/database.ts';
import { inBatches } from '../drivers/queries.ts';
import type { Ledger } from '../ledger.ts';

/** Where in a chunk's value another chunk belongs, and that chunk's id. */
type Hole = [path: string[], id: string];

/** A value with null in the place of each part that is a chunk of its own. */
interface Chunk {
  value: Json;
  holes: Hole[];
}

interface CutUp {
  /** What `loadChunks` finds the value by. */
  id: string;
  bytes: number;
  /** Writes the chunks that the task does not have yet. */
  store(db: Db): Promise<void>;
}

/** Gives nothing for a value that is not large. */
export function cutUp({ keyed, codec, largeBytes }: Ledger, task: string, whole: Json): CutUp | undefined {
  const chunks = new Map<string, Chunk>();
  let bytes = 0;
  const keep = ({ value, holes, size }: Chunk & { size: number }): string => {
    const id = keyed(JSON.stringify([task, value, holes]));
    if (!chunks.has(id)) bytes += size;
    chunks.set(id, { value, holes });
    return id;
  };
  /** From the leaves up, so that a large text is cut out by itself, whatever surrounds it. Sizes are estimates. */
  const cut = (value: Json): Chunk & { size: number } => {
    if (typeof value !== 'object' || value === null) return { value, holes: [], size: String(value).length + 2 };
    const [holes, entries] = [[] as Hole[], Object.entries(value)];
    let size = 2;
    for (const entry of entries) {
      const [key, part] = [entry[0], cut(entry[1])];
      const isLarge = part.size >= largeBytes;
      if (isLarge) holes.push([[key], keep(part)]);
      else for (const [path, id] of part.holes) holes.push([[key, ...path], id]);
      entry[1] = isLarge ? null : part.value;
      size += key.length + 4 + (isLarge ? 0 : part.size);
    }
    if (holes.length === 0) return { value, holes, size };
    return { value: Array.isArray(value) ? entries.map(([, part]) => part) : Object.fromEntries(entries), holes, size };
  };
  const rest = cut(whole);
  if (rest.size < largeBytes && rest.holes.length === 0) return undefined;
  const root = keep(rest);
  const store = async (db: Db): Promise<void> => {
    for (const ids of inBatches([...chunks.keys()])) {
      const had = await db.selectFrom('chunks').select('id').where('task', '=', task).where('id', 'in', ids).execute();
      const rows = ids
        .filter((id) => !had.some((row) => row.id === id))
        .map((id) => ({ task, id, body: codec.seal(chunks.get(id), `${task}/${id}`) }));
      if (rows.length > 0) await db.insertInto('chunks').values(rows).execute();
    }
  };
  return { id: root, bytes, store };
}

/** The whole value of each id. Values that have a chunk in common share it in memory too. */
export async function loadChunks({ codec }: Ledger, db: Db, task: string, ids: readonly string[]): Promise<Json[]> {
  const chunks = new Map<string, Chunk>();
  for (let wanted = [...new Set(ids)]; wanted.length > 0;) {
    for (const batch of inBatches(wanted)) {
      const query = db.selectFrom('chunks').select(['id', 'body']).where('task', '=', task).where('id', 'in', batch);
      for (const { id, body } of await query.execute()) chunks.set(id, codec.open(body, `${task}/${id}`) as Chunk);
    }
    if (!wanted.every((id) => chunks.has(id))) await explainMissing(db, task);
    const inner = wanted.flatMap((id) => chunks.get(id)?.holes.map(([, each]) => each) ?? []);
    wanted = [...new Set(inner)].filter((id) => !chunks.has(id));
  }
  const valueOf = (id: string): Json => chunks.get(id)?.value ?? null;
  for (const { value, holes } of chunks.values()) for (const [path, id] of holes) put(value, path, valueOf(id));
  return ids.map(valueOf);
}

function put(into: Json | undefined, [key = '', ...rest]: readonly string[], value: Json): void {
  const members = into as Record<string, Json>;
  if (rest.length > 0) put(members[key], rest, value);
  else members[key] = value;
}

/** The task may have been erased between the reading of its rows and this. */
async function explainMissing(db: Db, task: string): Promise<never> {
  const row = await db.selectFrom('tasks').select(['ended_at', 'erase_at']).where('id', '=', task).executeTakeFirst();
  if (!row || row.ended_at === null || row.erase_at !== null) return damaged(task);
  return refuse('unavailable', "The task's content has just been erased.", 'Ask again.');
}

export async function deleteChunks(db: Db, task: string): Promise<void> {
  await db.deleteFrom('chunks').where('task', '=', task).execute();
}
