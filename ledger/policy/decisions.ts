// Each person's answers at the gates, from which gate health is worked out.
import type { Request } from '../../core/stored/request.ts';
import type { TaskEvent } from '../../core/task/commands.ts';
import { stepAt } from '../../core/task/focus.ts';
import { callsOf } from '../../core/task/standing.ts';
import type { Task } from '../../core/task/types.ts';
import { APPROVED, EDITED, PLAN_REVIEW, REJECTED } from '../../core/view/gate-health.ts';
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

const ANSWERS: Partial<Record<string, number>> = { approve: APPROVED, reject: REJECTED, edit: EDITED };

/** Those that the request shows. For a set, they are the tools of its items' calls. */
function toolsAsked(task: Task, { kind, steps }: Request): string[] {
  if (kind === 'plan') return [PLAN_REVIEW];
  const calls = steps.flatMap((index) => callsOf(task, stepAt(task, index), 'asked'));
  return [...new Set(calls.map(({ tool }) => tool))];
}

/** A person's last answer to a request replaces their earlier one, as when they approve and then reject it. */
export async function storeDecisions(db: Db, before: Task, changes: readonly TaskEvent[], now: number): Promise<void> {
  // A batch has an event for each of its steps, and they all tell of one answer.
  const { request, actor, action = '' } = changes.find((event) => event.request && event.action) ?? {};
  const approved = ANSWERS[action];
  if (approved === undefined || actor?.kind !== 'person') return;
  if (request?.kind !== 'confirm' && request?.kind !== 'plan') return;
  const answer = { request: request.id, person: actor.id, approved, at: now, took_ms: now - request.createdAt };
  for (const tool of toolsAsked(before, request)) await upsertDecision(db, { ...answer, tool });
}
