// Each person's answers at the gates, from which gate health is worked out.
import type { TaskEvent } from '../../core/task/commands.ts';
import type { Db } from '../drivers/database.ts';
import { prepared } from '../drivers/queries.ts';
import type { Tables } from '../tables.ts';

const upsertDecision = prepared((db, row: Tables['decisions']) =>
  db
    .insertInto('decisions')
    .values(row)
    .onConflict((conflict) =>
      conflict
        .columns(['request', 'person', 'tool'])
        .doUpdateSet({ approved: row.approved, at: row.at, took_ms: row.took_ms }),
    ),
);

export async function storeDecisions(db: Db, changes: readonly TaskEvent[], now: number): Promise<void> {
  for (const { request, step, actor, action } of changes) {
    if (request?.kind !== 'confirm' || !step || action === undefined) continue;
    const answer = { approved: Number(action === 'approve'), at: now, took_ms: now - request.createdAt };
    await upsertDecision(db, { request: request.id, person: actor.id, tool: step.tool, ...answer });
  }
}
