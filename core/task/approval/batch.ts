// Which steps share one confirmation.
import type { Verdict } from '../../stored/verdict.ts';
import { ASK } from '../../tool/ask.ts';
import type { Step, Task } from '../types.ts';

/** More could not be read as one request. */
const LARGEST_BATCH = 50;

/** The steps after `first` that could join it, going by the plan's shape alone. */
export function followersOf(task: Task, first: Step): Step[] {
  if (!first.group || first.tool === ASK) return [];
  const members = new Set([first.id]);
  const followers: Step[] = [];
  for (const step of task.steps.slice(first.index + 1, first.index + LARGEST_BATCH)) {
    if (step.group !== first.group || step.state !== 'pending' || step.tool === ASK) break;
    if (step.refers.some((id) => members.has(id)) || !step.needs.some((id) => members.has(id))) break;
    members.add(step.id);
    followers.push(step);
  }
  return followers;
}

export function isBatchable({ tier, outcome }: Verdict): boolean {
  return tier === 3 && outcome === 'confirm';
}

/** A rule that bars the requester would bar them from a whole batch, so it could leave nobody to approve the rest. */
export function canJoin(first: Verdict, next: Verdict): boolean {
  return isBatchable(next) && barsRequester(first) === barsRequester(next);
}

function barsRequester({ approvers }: Verdict): boolean {
  return approvers.some(({ not_requester }) => not_requester);
}

/** Why a step in a group is asked about by itself. */
export function whyAlone(task: Task, step: Step): string[] {
  if (!step.group || step.batch !== null || step.verdict.outcome !== 'confirm') return [];
  const [before, after] = [-1, 1]
    .map((by) => task.steps[step.index + by])
    .map((each) => (each?.group === step.group ? each : undefined));
  const alone = 'It is confirmed by itself';
  if (step.verdict.tier === 4) return [`${alone}: tier 4 is never batched.`];
  if (!before) return after ? [] : [`${alone}: no step next to it is in its group.`];
  if (step.refers.includes(before.id)) return [`${alone}: its parameters are known only after ${before.id}.`];
  if (!step.needs.includes(before.id)) return [`${alone}: it does not need ${before.id}, so they are unrelated.`];
  if (barsRequester(step.verdict) !== barsRequester(before.verdict))
    return [`${alone}: the requester may approve only one of it and ${before.id}.`];
  return [`${alone}: only tier-3 confirmations are batched, and none at the level cautious.`];
}
