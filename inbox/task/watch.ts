// A task as it changes, with what the viewer can do to it.
import type { Outlook } from '../../core/api/outlook.ts';
import type { TaskView } from '../../core/api/views.ts';
import { client } from '../session.ts';

export interface Watched {
  task: TaskView;
  outlook: Outlook;
}

export interface TaskProps extends Watched {
  reload: () => void;
}

/** An outlook also rests on what no version shows, such as a tripped breaker. One that is slow to make is kept longer. */
const FRESH_MS = 4000;
const KEPT_FOR_TIMES_ITS_COST = 30;

/** A set under way makes many versions a second, between which its outlook hardly ever differs. */
function basisOf({ version, status, request, plan }: TaskView): string {
  const isAtSet = !request && plan.steps.some((step) => step.set && (step.status === 'applying' || step.undoing));
  return JSON.stringify([status, request?.status, isAtSet ? plan.steps.map((step) => step.status) : version]);
}

/** Gives a function that fetches the task, and its outlook if that may have changed. */
export function watcherOf(id: string): () => Promise<Watched> {
  let last: { basis: string; until: number; outlook: Outlook } | undefined;
  return async () => {
    const task = await client.task(id);
    const [basis, began] = [basisOf(task), performance.now()];
    if (last?.basis !== basis || began > last.until) {
      const outlook = await client.outlook(id);
      last = {
        basis,
        outlook,
        until: began + Math.max(FRESH_MS, (performance.now() - began) * KEPT_FOR_TIMES_ITS_COST),
      };
    }
    const { outlook } = last;
    // A form must never show the offers of one request under another.
    return { outlook, task: outlook.request === (task.request?.id ?? null) ? task : await client.task(id) };
  };
}
