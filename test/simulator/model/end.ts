// What must hold once every fault has healed.
import type { RequestView, TaskView } from '../../../core/view/schema.ts';
import { LIMITED, MINUTE, userOf } from '../history.ts';
import type { When } from '../machine.ts';
import { isSettled } from './calls.ts';
import { nameOf, type Call, type Facts, type Word } from './facts.ts';

export function judgeEnd(facts: Facts, tasks: TaskView[], requests: RequestView[], now: When): void {
  judgeLimits(facts);
  for (const { view, settled } of facts.requests.values()) {
    const stored = requests.find(({ id }) => id === view.id)?.decision;
    const isAsAnswered = stored?.by === settled?.by && stored?.action === settled?.action;
    facts.demand(isAsAnswered, 'G9', `a ${view.kind} request of ${view.task} is not stored as it was answered`);
  }
  for (const task of tasks) {
    facts.demand(task.report, 'G9', `${task.id} is stuck as ${task.status}`);
    if (task.report) judgeReport(facts, task);
  }
  if (tasks.some(({ report }) => !report)) return;
  for (const call of facts.calls)
    facts.demand(isSettled(facts, call, now), 'G5', `a task ended while ${nameOf(call)} was unknown`);
}

function judgeLimits(facts: Facts): void {
  const made = facts.calls.filter(
    ({ phase, tool, answer }) => phase === 'apply' && tool !== 'read' && answer?.applied !== false,
  );
  const counted = made.filter(({ tool }) => LIMITED.includes(tool));
  const user = ({ task }: Call) => userOf(facts.task(task).spec);
  for (const unit of ['calls', 'cents'] as const) {
    const limit = facts.policy[unit];
    if (!limit) continue;
    const owner = (call: Call) => ({ global: '', task: call.task, user: user(call) })[limit.per];
    for (const call of counted) {
      const since = limit.hourly ? call.claim.at - 60 * MINUTE : 0;
      const total = counted
        .filter(
          (other) => owner(other) === owner(call) && other.claim.at > since && other.claim.tick <= call.claim.tick,
        )
        .reduce((sum, { parameters }) => sum + (unit === 'calls' ? 1 : (parameters.cents ?? 0)), 0);
      facts.demand(total <= limit.max, 'G6', `${nameOf(call)} made ${total} ${unit}, and the limit is ${limit.max}`);
    }
  }
  const granted = made
    .filter(({ used }) => used === 'grant')
    .map((call) => [user(call), call.tool, call.parameters.name].join());
  for (const scope of granted) {
    const uses = facts.grants
      .filter(({ view, name }) => [view.user, view.tool, name].join() === scope)
      .reduce((sum, { view }) => sum + view.max_uses!, 0);
    facts.demand(
      granted.filter((each) => each === scope).length <= uses,
      'G6',
      `the grants for ${scope} were overused`,
    );
  }
}

/** A false word excuses a false report, unless the call's own answer reached the ledger afterwards. */
function misleads(facts: Facts, word: Word): boolean {
  const calls = facts.callsOf(word.task, word.step, word.phase).filter(({ claim }) => claim.tick < word.tick);
  const landed = calls.filter((call) => call.landed);
  const isCorrected = ({ answer, job }: Call) => answer && !job.isDead && job.commits.at(-1)!.tick > word.tick;
  if (!word.applied) return !landed.every(isCorrected);
  return landed.length === 0 && !(calls.length > 0 && calls.every(isCorrected));
}

function judgeReport(facts: Facts, { id, report }: TaskView): void {
  for (const [index, { tool }] of facts.task(id).spec.steps.entries()) {
    const step = `s${index}`;
    const lists = (['stands', 'undone', 'read', 'failed', 'not_run'] as const).flatMap((list) =>
      report![list].flatMap((each) => (each === step ? [list] : [])),
    );
    facts.demand(lists.length === 1, 'G10', `${id}.${step} is listed ${lists.length} times`);
    const { applies, undos } = facts.effectsOf(id, step);
    const answered = facts.requestsOn(id, step, 'question').some(({ settled }) => settled?.action === 'answer');
    let truth = applies === 0 ? ['failed', 'not_run'] : undos >= applies ? ['undone'] : ['stands'];
    if (tool === 'read') truth = applies > 0 ? ['read', 'failed', 'not_run'] : truth;
    if (tool === 'ask' && answered) truth = ['read'];
    // Only a person's retry after a false word makes two effects, and a step has one place in the report.
    const isExcused =
      (tool !== 'read' && applies > 1) ||
      facts.words.some((word) => word.task === id && word.step === step && misleads(facts, word));
    facts.demand(
      isExcused || truth.includes(lists[0]!),
      'G10',
      `${id}.${step} is listed as ${lists[0]}, and is ${truth.join(' or ')}`,
    );
  }
}
