import * as inputs from '../../core/api/inputs.ts';
import { outlookOptionsSchema } from '../../core/api/outlook.ts';
import type { TaskStatus, TaskView } from '../../core/api/views.ts';
import { BelayerError, refuse } from '../../core/errors/refusal.ts';
import { mayCall } from '../../core/policy/agents.ts';
import { maySubmit } from '../../core/task/approval/authority.ts';
import { answerToCancel } from '../../core/task/ending/cancel-answer.ts';
import { stepNamed } from '../../core/task/focus.ts';
import { checkCall, checkSubmission, type Submitted } from '../../core/task/intake/submission.ts';
import type { Task } from '../../core/task/types.ts';
import { callResult } from '../../core/view/task.ts';
import { toolView } from '../../core/view/tool.ts';
import { powersIn } from '../../ledger/policy/agents.ts';
import type { Change } from '../../ledger/tasks/changes.ts';
import { listSummaries, listTasks } from '../../ledger/tasks/list.ts';
import { taskAhead } from '../../ledger/tasks/locks.ts';
import { showOutlook } from '../../ledger/tasks/outlook.ts';
import { showItems, showTask } from '../../ledger/tasks/show.ts';
import { readTask, readUnlessDamaged } from '../../ledger/tasks/store.ts';
import { submit, type Stored } from '../../ledger/tasks/submit.ts';
import { vetted } from '../../ledger/tasks/vet.ts';
import type { ServedRoutes } from '../http/options.ts';
import { actingAs, maySee, read, tell, viewerOf, visibleTask, type Caller } from './caller.ts';
import { changedTasks } from './events.ts';
import { waitUntil } from './waits.ts';

type TaskRoutes = Pick<
  ServedRoutes,
  | 'store'
  | 'submit'
  | 'call'
  | 'tasks'
  | 'task'
  | 'events'
  | 'outlook'
  | 'cancel'
  | 'release'
  | 'undo'
  | 'sendEvent'
  | 'items'
  | 'tools'
>;

/** A task with one of these has no open request. */
const UNDER_WAY: readonly string[] = ['planning', 'running', 'staged', 'halted', 'rolling_back'] satisfies TaskStatus[];

/** An unknown outcome is an answer once a person is asked to settle it. */
const isAnswered = ({ stage, request }: Task): boolean => stage === 'ended' || request?.kind === 'unknown_outcome';

/** Names the task that this one waits behind, to whoever may see that one too. */
async function withHolder(caller: Caller, view: TaskView): Promise<TaskView> {
  const { ledger } = caller;
  const { task } = view.held_up?.kind === 'lock' ? await readTask(ledger, view.id) : {};
  const id = task && (await ledger.database.read(({ db }) => taskAhead(ledger, db, task)));
  const holder = id === undefined ? undefined : (await readUnlessDamaged(ledger, id))?.task;
  if (!view.held_up || !holder || !(await maySee(caller, holder))) return view;
  return {
    ...view,
    held_up: { ...view.held_up, holder: holder.id, message: `${view.held_up.message} The task ${holder.id} is first.` },
  };
}

export function taskRoutes(caller: Caller): TaskRoutes {
  const { ledger, workflows, actor } = caller;
  const { catalogue } = ledger.settings;

  /** It comes before the input is checked, since that runs the tools' own schemas. */
  function admit(): void {
    const refused = maySubmit(actor);
    if (refused) throw new BelayerError(refused);
  }

  async function begin(submitted: Submitted): Promise<Stored> {
    const stored = await submit(ledger, submitted, actor);
    if (stored.created) workflows.startSoon(stored.task);
    return stored;
  }

  const store: TaskRoutes['store'] = async (submission) => {
    admit();
    const stored = await begin(await checkSubmission(submission, ledger.settings));
    return { task: await showTask(ledger, stored), created: stored.created };
  };

  return {
    store,
    submit: async (submission) => (await store(submission)).task,
    async call(call, signal) {
      admit();
      const submitted = await checkCall(call, catalogue);
      const stored = await begin(submitted);
      const view = await waitUntil(caller, stored.task.id, isAnswered, submitted.waitMs, signal).catch(
        (error: unknown) => {
          if (!caller.stopping.aborted) throw error;
          // The caller may not know the id, and asking anew without it would repeat the effect.
          return showTask(ledger, stored);
        },
      );
      return callResult(view);
    },
    tasks: (async (query: unknown) => {
      const { view, ...filter } = read(inputs.taskQuerySchema, query);
      return (view === 'summary' ? listSummaries : listTasks)(ledger, { ...filter, viewer: viewerOf(caller) });
    }) as TaskRoutes['tasks'],
    async task(id, options, signal) {
      const { after, until, wait } = read(inputs.watchSchema, options);
      const isReady = ({ version, stage, request }: Task): boolean =>
        version > (after ?? 0) &&
        (until === undefined || stage === 'ended' || (until === 'request' && request !== null));
      const mayBeReady = ({ status }: Change): boolean => until === undefined || !UNDER_WAY.includes(status);
      const isAtOnce = until === undefined && after === undefined;
      return withHolder(
        caller,
        await (isAtOnce
          ? showTask(ledger, await visibleTask(caller, id))
          : waitUntil(caller, id, isReady, wait, signal, mayBeReady)),
      );
    },
    events: ((query: unknown, signal?: AbortSignal) =>
      changedTasks(caller, read(inputs.eventQuerySchema, query), signal)) as TaskRoutes['events'],
    async outlook(id, options) {
      const { on_behalf_of, ...ticked } = read(outlookOptionsSchema, options);
      const acting = await actingAs(caller, { on_behalf_of });
      return showOutlook(ledger, (await visibleTask(acting, id)).task, acting.actor, ticked);
    },
    async cancel(id, options) {
      const { rollback, step, ...delegation } = read(inputs.cancelSchema, options);
      const outcome = await tell(await actingAs(caller, delegation), id, { type: 'cancel', rollback, step });
      return { ...answerToCancel(outcome, { step, rollback }), task: await showTask(ledger, outcome) };
    },
    async release(id, options) {
      const { step, ...delegation } = read(inputs.releaseSchema, options);
      return showTask(ledger, await tell(await actingAs(caller, delegation), id, { type: 'release', step }));
    },
    async undo(id, options) {
      const { steps, ...delegation } = read(inputs.undoSchema, options);
      return showTask(ledger, await tell(await actingAs(caller, delegation), id, { type: 'undo', steps }));
    },
    async sendEvent(id, event) {
      const { name, data, id: own, ...delegation } = read(inputs.eventSchema, event);
      const acting = await actingAs(caller, delegation);
      const command = await vetted(ledger, { type: 'event', name, data, id: own }, () => visibleTask(acting, id));
      return showTask(ledger, await tell(acting, id, command));
    },
    async items(id, name, filter) {
      const query = read(inputs.itemQuerySchema, filter);
      const { task } = await visibleTask(await actingAs(caller, query), id);
      const set = stepNamed(task, name);
      if (!set?.set)
        refuse('not_found', 'The task has no set of that name.', 'Name a step that has for_each or parallel.');
      return showItems(ledger, task, set, query);
    },
    async tools() {
      const powers = actor.kind === 'agent' && (await ledger.database.read(({ db }) => powersIn(ledger, db, actor.id)));
      return {
        items: [...catalogue.values()].filter(({ name }) => !powers || mayCall(powers, name)).map(toolView),
        next: null,
      };
    },
  };
}
