// What a step counts towards, worked out from its state alone. So a reservation can neither leak nor be freed twice.
import { counterOf } from '../policy/counters.ts';
import { normalRecipient, selects } from '../policy/match.ts';
import type { Breaker, Policy } from '../policy/schema.ts';
import type { StepCall, Traits } from '../stored/call.ts';
import type { Charge } from '../stored/verdict.ts';
import type { Keyed } from '../values/hash.ts';
import { isOpen } from './moves.ts';
import type { Step, Task } from './types.ts';

export interface Tally {
  key: string;
  amount: number;
  at: number;
}

/** The time of a reservation: inside every window, however long it is held. */
export const RESERVED = Number.MAX_SAFE_INTEGER;

export const breakerKey = (breaker: Breaker, of: 'calls' | 'failures'): string => `breaker/${counterOf(breaker)}/${of}`;

// What these keys are about is content, so they hold keyed hashes of it.

export function recipientKey(keyed: Keyed, user: string, recipient: string): string {
  return `recipient/${keyed([user, normalRecipient(recipient)])}`;
}

/** A call belongs to one step, and so to one user and tool. Its key is needed at each of the step's moves. */
const repeatKeys = new WeakMap<StepCall, string>();

export function repeatKey(keyed: Keyed, user: string, traits: Traits, call: StepCall): string {
  const key = repeatKeys.get(call) ?? `repeat/${keyed([user, traits.name, call.hash])}`;
  repeatKeys.set(call, key);
  return key;
}

/** For the same call while it waits for a person or in its window. */
export function twinKey(keyed: Keyed, user: string, traits: Traits, call: StepCall): string {
  return `${repeatKey(keyed, user, traits, call)}/waiting`;
}

/** Refunds are compared with refunds, for the call's subject if it has one. */
export function amountKey(keyed: Keyed, user: string, traits: Traits, { facts }: StepCall): string {
  const whose = facts.subject === undefined ? ['user', user] : ['subject', facts.subject];
  return `amount/${keyed([whose, traits.category ?? traits.name, facts.amount?.currency])}`;
}

export function talliesOf(task: Task, step: Step, policy: Policy, keyed: Keyed): Tally[] {
  const { call, traits, verdict, approval } = step;
  const calls = step.attempts.filter(({ phase }) => phase === 'apply');
  const tallies: Tally[] = [];
  const add = (key: string, at: number, amount: number = 1): number => tallies.push({ key, amount, at });
  const charge = (charges: readonly Charge[], at: number): void =>
    charges.forEach(({ key, amount }) => add(key, at, amount));

  // Automatic retries are one call. It is spent unless every one of them threw NotApplied.
  const spent = new Map(
    calls.toReversed().flatMap((attempt) => (attempt.notApplied ? [] : [[attempt.generation, attempt]])),
  );
  for (const { charges, claimedAt } of spent.values()) charge(charges, claimedAt);
  const reserved = verdict.charges.filter(({ pace }) => !pace);
  const isWaiting = isOpen(step) && step.state !== 'pending';
  if (isWaiting && !spent.has(step.generation.apply)) charge(reserved, RESERVED);

  for (const breaker of policy.breakers.filter((each) => selects(each, traits))) {
    const { max_calls, max_failures } = breaker;
    for (const { claimedAt, authorisedAt = claimedAt, endedAt, outcome, uncountedBy } of calls.filter(
      (each) => !each.isPresumed,
    )) {
      // These are counted and never summed, so the amount holds the time of the claim, by which a reset passes over them.
      if (max_calls !== undefined && !uncountedBy?.includes(breaker.id))
        add(breakerKey(breaker, 'calls'), authorisedAt, claimedAt);
      if (max_failures !== undefined && endedAt !== null && outcome !== 'done')
        add(breakerKey(breaker, 'failures'), endedAt);
    }
  }
  if (!call) return tallies;
  const made = calls.findLast(({ outcome }) => outcome !== 'failed');
  if (made && verdict.tier >= 3) add(repeatKey(keyed, task.user, traits, call), made.claimedAt);
  if (isWaiting && verdict.tier >= 3) add(twinKey(keyed, task.user, traits, call), RESERVED);
  if (made && call.facts.amount)
    add(amountKey(keyed, task.user, traits, call), made.claimedAt, call.facts.amount.minor);
  if (approval)
    for (const recipient of call.facts.recipients ?? []) add(recipientKey(keyed, task.user, recipient), approval.at);
  return tallies;
}
