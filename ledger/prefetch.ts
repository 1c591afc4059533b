// Locks what a command depends on beyond its task, and fetches it for `transition`.
import { randomUUID } from 'node:crypto';
import { demandsOf } from '../core/policy/limits.ts';
import { selects } from '../core/policy/match.ts';
import { userSchema, type User } from '../core/policy/user.ts';
import { proposalOf, type Candidate } from '../core/task/approval/verdicts.ts';
import type { Command, Prefetched } from '../core/task/commands.ts';
import { authorisedAt, claimedBy, currentSteps, focusOf } from '../core/task/focus.ts';
import { demandsOfStep, isAtStart } from '../core/task/planning/forecast.ts';
import type { Task } from '../core/task/types.ts';
import type { Flag } from '../core/tool/types.ts';
import { rolesPutTo } from './access/task-roles.ts';
import type { Transaction } from './drivers/database.ts';
import type { Ledger } from './ledger.ts';
import { powersIn } from './policy/agents.ts';
import { breakerLock, readBreakers, spikingBreakers } from './policy/breakers.ts';
import type { LookedUp } from './policy/grant-makers.ts';
import { grantsLock } from './policy/grants.ts';
import { spentUnder, policyStateFor } from './policy/state.ts';
import { loadRequest } from './tasks/requests.ts';

/** What was found out before the transaction began. */
export interface Beforehand {
  profile?: User | undefined;
  seen?: Prefetched['seen'];
  lookedUp?: LookedUp;
  /** By step position, the flag for values that came from untrusted results. */
  untrusted?: ReadonlyMap<number, Flag[]>;
}

const NOBODY = userSchema.parse({});

function candidatesOf(task: Task, command: Command): Candidate[] {
  return ('dryRuns' in command ? command.dryRuns : []).flatMap((found) => {
    const step = task.steps[found.index];
    if (!step) return [];
    return [found.outcome === 'described' ? { ...found, step } : { step, traits: step.traits, call: null }];
  });
}

export async function prefetch(
  ledger: Ledger,
  transaction: Transaction,
  task: Task,
  command: Command,
  { profile = NOBODY, seen, lookedUp = new Map(), untrusted }: Beforehand,
): Promise<Prefetched> {
  const { db } = transaction;
  const { policy } = ledger.settings;
  const candidates = candidatesOf(task, command);
  const agent = candidates.length > 0 && task.agent !== null ? await powersIn(ledger, db, task.agent) : null;
  const judged = candidates.map((candidate) => ({
    ...candidate,
    proposal: proposalOf(task, candidate, { profile, agent }),
  }));

  const mayClaim = command.type === 'prepare' || (command.type === 'claim' && command.phase === 'apply');
  const ending =
    command.type === 'record' || command.type === 'lost' ? claimedBy(task, command.dispatch)?.step : undefined;
  const counted = mayClaim ? focusOf(task) : ending;
  const breakers = counted ? policy.breakers.filter((breaker) => selects(breaker, counted.traits)) : [];
  // A plan reserves nothing, so it may read without locks.
  const reserving = mayClaim ? judged.map(({ proposal }) => proposal) : [];
  await transaction.lock([
    ...reserving.flatMap((proposal) =>
      demandsOf(policy, proposal).flatMap(({ key, limit }) => (limit.per === 'call' ? [] : [key])),
    ),
    ...reserving.flatMap(({ user, tool }) => (tool.effect === 'read' ? [] : [grantsLock(user, tool.name)])),
    ...breakers.map(breakerLock),
  ]);
  const now = await transaction.now();

  const policyStates = new Map<number, Awaited<ReturnType<typeof policyStateFor>>>();
  for (const { step, proposal, call } of judged) {
    const own = { task: task.id, position: step.index };
    policyStates.set(
      step.index,
      await policyStateFor({
        ledger,
        db,
        now,
        step,
        own,
        proposal,
        call,
        lookedUp,
        untrusted: untrusted?.get(step.index) ?? [],
      }),
    );
  }
  const inner = command.type === 'signal' ? command.content : command;
  const named =
    'request' in inner && inner.request !== task.request?.id ? await loadRequest(ledger, db, inner.request) : undefined;
  const foreseen =
    command.type === 'plan'
      ? judged.map(({ step, traits, call }) => ({ ...step, traits, call }))
      : command.type === 'prepare' && isAtStart(task)
        ? currentSteps(task)
        : [];
  const demands = foreseen.flatMap((step) => demandsOfStep(task, step, { policy, profile, agent }));
  return {
    now,
    entropy: randomUUID(),
    policy,
    profile,
    agent,
    policyStates,
    spent: await spentUnder(db, demands, now),
    seen,
    ...(await readBreakers(db, policy.breakers)),
    spiking: mayClaim && counted ? await spikingBreakers(db, breakers, authorisedAt(task, counted, now)) : [],
    closed: named?.shown.task === task.id ? named : undefined,
    putTo: 'dispatch' in command ? [] : await rolesPutTo(db, task.id),
  };
}
