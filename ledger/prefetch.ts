// Locks what a command depends on beyond its task, and fetches it for `transition`.
import { randomUUID } from 'node:crypto';
import { setImmediate } from 'node:timers/promises';
import { demandsOf } from '../core/policy/limits.ts';
import { selects } from '../core/policy/match.ts';
import { riskOf } from '../core/policy/risk.ts';
import type { Origin } from '../core/policy/tracing/origins.ts';
import { userSchema, type User } from '../core/policy/user.ts';
import { proposalOf, type Candidate } from '../core/task/approval/verdicts.ts';
import type { Command, Prefetched } from '../core/task/commands.ts';
import { authorisedAt, currentSteps, focusOf } from '../core/task/focus.ts';
import { findStep } from '../core/task/pages.ts';
import { demandsOfStep, isAtStart } from '../core/task/planning/forecast.ts';
import { countingBreakers } from '../core/task/sets/exchange.ts';
import { allCalls } from '../core/task/standing.ts';
import type { Step, Task } from '../core/task/types.ts';
import { rolesPutTo } from './access/task-roles.ts';
import type { Transaction } from './drivers/database.ts';
import { inBatches } from './drivers/queries.ts';
import type { Ledger } from './ledger.ts';
import { powersIn } from './policy/agents.ts';
import { breakerLock, readBreakers, spikingBreakers } from './policy/breakers.ts';
import type { LookedUp } from './policy/grant-makers.ts';
import { grantsLock } from './policy/grants.ts';
import { spentUnder, policyStateFor } from './policy/state.ts';
import { lockKeys, taskAhead } from './tasks/locks.ts';
import { loadRequest } from './tasks/requests.ts';

/** What was found out before the transaction began. */
export interface Beforehand {
  profile?: User | undefined;
  seen?: Prefetched['seen'];
  lookedUp?: LookedUp;
  /** By each step's index, the values that came from untrusted results. */
  untrusted?: ReadonlyMap<number, Origin[]>;
}

const NOBODY = userSchema.parse({});

function candidatesOf(task: Task, command: Command): Candidate[] {
  return ('dryRuns' in command ? command.dryRuns : []).flatMap((found) => {
    const step = findStep(task, found.index);
    if (!step || step.set || step.wait) return [];
    return [found.outcome === 'described' ? { ...found, step } : { step, traits: step.traits, call: null }];
  });
}

/** The steps whose calls the command may claim. */
function claimableBy(task: Task, command: Command): Step[] {
  if (command.type === 'exchange') return command.turns.flatMap((index) => findStep(task, index) ?? []);
  if (command.type === 'prepare' && command.report)
    return command.dryRuns.flatMap(({ index }) => findStep(task, index) ?? []);
  const mayClaim = command.type === 'prepare' || (command.type === 'claim' && command.phase === 'apply');
  const step = mayClaim ? focusOf(task) : undefined;
  return step ? [step] : [];
}

/** The steps whose calls the command may end, which a breaker could count as failures. */
function endedBy(task: Task, command: Command): Step[] {
  if (command.type === 'lost') return allCalls(task, 'busy');
  const reports =
    command.type === 'exchange'
      ? command.reports
      : command.type === 'record'
        ? [command]
        : command.type === 'prepare' && command.report
          ? [command.report]
          : [];
  return reports.flatMap(({ claim }) => findStep(task, claim.index) ?? []);
}

export async function prefetch(
  ledger: Ledger,
  transaction: Omit<Transaction, 'afterCommit'>,
  task: Task,
  command: Command,
  { profile = NOBODY, seen, lookedUp = new Map(), untrusted }: Beforehand,
): Promise<Prefetched> {
  const { db } = transaction;
  const { policy } = ledger.settings;
  // These come before every other key, since the command may join or leave their lines.
  await transaction.lock(lockKeys(ledger, task));
  const candidates = candidatesOf(task, command);
  const agent =
    'dryRuns' in command && command.dryRuns.length > 0 && task.agent !== null
      ? await powersIn(ledger, db, task.agent)
      : null;
  const judged = candidates.map((candidate) => ({
    ...candidate,
    proposal: proposalOf(task, candidate, { profile, agent }),
  }));

  const claimable = claimableBy(task, command);
  const ended = endedBy(task, command);
  const counted = [...claimable, ...ended];
  const breakers = policy.breakers.filter((breaker) => counted.some(({ traits }) => selects(breaker, traits)));
  // A plan reserves nothing, so it may read without locks.
  const reserving = claimable.length > 0 || command.type === 'review' ? judged : [];
  const keys = new Set([
    ...reserving.flatMap(({ proposal }) =>
      demandsOf(policy, proposal).flatMap(({ key, limit }) => (limit.per === 'call' ? [] : [key])),
    ),
    ...reserving.flatMap(({ step, proposal }) => {
      const isPlainRead =
        proposal.tool.effect === 'read' &&
        step.verdict.tier < 3 &&
        !untrusted?.get(step.index)?.length &&
        riskOf(policy, proposal).tier < 3;
      return isPlainRead ? [] : [grantsLock(proposal.user, proposal.tool.name)];
    }),
    ...breakers.map(breakerLock),
  ]);
  await transaction.lock([...keys]);
  const now = await transaction.now();

  // No call of a review has reserved or spent anything, so what the ledger says for one it says for all.
  const answers = command.type === 'review' ? new Map<string, Promise<unknown>>() : undefined;
  const hasJustRead = ended.some(({ traits }) => traits.untrusted);
  const judgeAll = async (): Promise<Prefetched['policyStates']> => {
    const states = new Map<number, Awaited<ReturnType<typeof policyStateFor>>>();
    for (const batch of inBatches(judged)) {
      // SQLite answers at once, and frees what it took for an answer only when the event loop turns.
      if (states.size > 0) await setImmediate();
      const asked = batch.map(async ({ step, proposal, call }) => {
        const [own, origins] = [{ task: task.id, position: step.index }, untrusted?.get(step.index)];
        const inquiry = { ledger, db, now, task, step, own, proposal, call, lookedUp, origins, hasJustRead, answers };
        states.set(step.index, await policyStateFor(inquiry));
      });
      await Promise.all(asked);
    }
    return states;
  };
  const counting = new Set(claimable.flatMap((step) => countingBreakers(task, step, breakers)));
  const inner = command.type === 'signal' ? command.content : command;
  const namedId = 'request' in inner && inner.request !== task.request?.id ? inner.request : undefined;
  const foreseen =
    command.type === 'plan'
      ? judged.map(({ step, traits, call }) => ({ ...step, traits, call }))
      : command.type === 'prepare' && isAtStart(task)
        ? currentSteps(task)
        : [];
  const demands = foreseen.flatMap((step) => demandsOfStep(task, step, { policy, profile, agent }));
  const [policyStates, spent, isFirstInLine, states, spiking, named, putTo] = await Promise.all([
    judgeAll(),
    spentUnder(db, demands, now),
    task.locks?.isHeld === false && taskAhead(ledger, db, task).then((ahead) => ahead === undefined),
    readBreakers(db, policy.breakers),
    claimable[0] ? spikingBreakers(db, [...counting], authorisedAt(task, claimable[0], now)) : [],
    namedId === undefined ? undefined : loadRequest(ledger, db, namedId),
    'dispatch' in command ? [] : rolesPutTo(db, task.id),
  ]);
  const closed = named?.shown.task === task.id ? named : undefined;
  return {
    now,
    entropy: randomUUID(),
    policy,
    profile,
    agent,
    policyStates,
    spent,
    seen,
    isFirstInLine,
    ...states,
    spiking,
    closed,
    putTo,
  };
}
