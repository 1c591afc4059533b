// Puts a step's call to policy.
import { twinFlag } from '../../policy/flags.ts';
import { demandsOf } from '../../policy/limits.ts';
import type { Policy } from '../../policy/schema.ts';
import type { ProposedCall } from '../../policy/types.ts';
import { levelFor, type Level, type User } from '../../policy/user.ts';
import { judge, denied, BLANK_STATE, plainVerdict } from '../../policy/verdict.ts';
import type { StepCall, Traits } from '../../stored/call.ts';
import type { Charge, Verdict } from '../../stored/verdict.ts';
import { ASK } from '../../tool/ask.ts';
import { highestTier } from '../../tool/catalogue.ts';
import type { Prefetched } from '../commands.ts';
import { currentSteps } from '../focus.ts';
import type { Revision } from '../revision.ts';
import type { Step, Task } from '../types.ts';
import { refusedBefore } from './repeats.ts';

/** A step's call as its dry run has just described it. With no `call`, its parameters wait for an earlier step. */
export interface Candidate {
  step: Step;
  traits: Traits;
  call: StepCall | null;
  /** Why its dry run fails for now. */
  note?: string | undefined;
}

export function levelOf({ level, agent }: Task, profile: User): Level {
  return levelFor(profile, level, agent !== null);
}

export function proposalOf(
  task: Task,
  { step, traits, call, note }: Candidate,
  { profile, agent }: Pick<Prefetched, 'profile' | 'agent'>,
): ProposedCall {
  return {
    tool: traits,
    parameters: call?.parameters ?? step.parameters,
    facts: call?.facts ?? null,
    isPreviewed: note === undefined,
    floor: highestTier(call?.floor, step.min_tier),
    minWindowMs: step.minWindowMs,
    flags: [...(call?.flags ?? []), ...step.flags],
    whole: step.whole,
    task: task.id,
    session: task.session,
    user: task.user,
    requestedBy: task.requestedBy,
    profile,
    level: levelOf(task, profile),
    agent,
    mustAsk: step.mustAsk || step.approval !== null,
  };
}

/**
 * Whether a limit with a window has room for a call depends on when its turn comes, which is for the forecast to say. So
 * a plan's call is taken to have that room, unless it would be too much even for an empty window.
 */
function roomInTime(policy: Policy, call: ProposedCall): Charge[] {
  return demandsOf(policy, call)
    .filter(({ limit }) => limit.window !== undefined && limit.on_exceed === 'deny')
    .map(({ key, amount, max }) => ({ key, amount, max, exceeded: amount > max }));
}

/** Judges steps in order, each as if those that were `counted` before it had been made. */
export class VerdictSeries {
  readonly #revision: Revision;
  /** The steps are judged for a plan, before their turn. */
  readonly #isEarly: boolean;
  /** Past this position a wait comes first, so what a preview does not find yet may be there by its turn. */
  readonly #firstWait: number;
  readonly #counted = new Map<string, number>();
  /** The ids of the counted steps of tier 3 and 4, by their calls. */
  readonly #calls = new Map<string, string>();

  constructor(revision: Revision, { isEarly = false }: { isEarly?: boolean } = {}) {
    this.#revision = revision;
    this.#isEarly = isEarly;
    this.#firstWait = (isEarly ? currentSteps(revision.task).find(({ wait }) => wait)?.index : undefined) ?? Infinity;
  }

  verdict(candidate: Candidate): Verdict {
    const { task, prefetched } = this.#revision;
    const { step } = candidate;
    const refused = refusedBefore(task, step, candidate.call);
    if (refused) return denied(step.verdict.tier, [refused]);
    if (step.tool === ASK || step.wait) return plainVerdict(1);
    const state = prefetched.policyStates.get(step.index) ?? BLANK_STATE;
    const usage = new Map(state.usage);
    for (const [key, amount] of this.#counted) {
      usage.set(key, { roomAt: null, ...usage.get(key), used: (usage.get(key)?.used ?? 0) + amount });
    }
    const proposal = {
      ...proposalOf(task, candidate, prefetched),
      ...(step.index > this.#firstWait && { isPreviewed: false }),
    };
    const reserved = step.state === 'pending' ? [] : step.verdict.charges;
    const held = this.#isEarly ? roomInTime(prefetched.policy, proposal) : reserved;
    const twin = candidate.call && this.#calls.get(`${step.tool}/${candidate.call.hash}`);
    const isFlagged = state.flags.some(({ code }) => code === 'repeat');
    const flags = [...state.flags, ...(twin && !isFlagged ? twinFlag(`the step ${twin}`) : [])];
    return judge(prefetched.policy, proposal, { ...state, usage, held, flags });
  }

  /** `charges` leaves out any that the ledger counts already, as reserved. */
  count({ id, tool, call, verdict }: Step, charges: readonly Charge[] = verdict.charges): void {
    for (const { key, amount } of charges) this.adjust(key, amount);
    if (call && verdict.tier >= 3) this.#calls.set(`${tool}/${call.hash}`, id);
  }

  /** Takes a limit's use to be this much more than the ledger says, or less if the amount is negative. */
  adjust(key: string, amount: number): void {
    this.#counted.set(key, (this.#counted.get(key) ?? 0) + amount);
  }
}
