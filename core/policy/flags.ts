// Reasons to look twice, from what came before. Each takes what the ledger found and says it in words.
import type { Facts, Flag } from '../tool/types.ts';
import { formatDuration } from '../values/duration.ts';
import { formatMoney, type Money } from '../values/money.ts';
import { listed } from '../values/prose.ts';
import type { Policy } from './schema.ts';

export const AMOUNT_HISTORY = 20;
const LEAST_AMOUNT_HISTORY = 3;
export const MOST_NAMED = 5;

/** These are true of much honest work. They need a person as any flag does, but are no reason to say no. */
const CONTEXT = ['unknown_recipient', 'followed_link'];

export const isAlarm = ({ code }: Pick<Flag, 'code'>): boolean => !CONTEXT.includes(code);

/** It says only that a read could take data to a host that nobody vouches for. A grant for that host answers it. */
export const isAboutHost = ({ code }: Flag): boolean =>
  ['untrusted_host', 'data_in_link', 'followed_link'].includes(code);

export const isOfEarlierCalls = ({ code }: Flag): boolean =>
  ['unknown_recipient', 'unusual_amount', 'repeat'].includes(code);

/** A message's first line. Any others quote the place where a value was found. */
export const headlineOf = (message: string): string => message.split('\n', 1)[0] ?? '';

export function unknownRecipientFlag(strangers: readonly string[], user: string, hasContacts: boolean): Flag[] {
  if (strangers.length === 0) return [];
  const where = hasContacts ? `Not in the contacts of ${user}` : `Never yet approved for ${user}`;
  return [{ code: 'unknown_recipient', message: `${where}: ${listed(strangers, MOST_NAMED)}.` }];
}

/** `earlier` holds the latest amounts in the same currency. */
export function unusualAmountFlag(policy: Policy, { amount, usualAmount }: Facts, earlier: readonly number[]): Flag[] {
  if (!amount) return [];
  const usuals = [
    ...(usualAmount?.currency === amount.currency ? [[usualAmount.minor]] : []),
    ...(earlier.length >= LEAST_AMOUNT_HISTORY ? [earlier] : []),
  ].map((amounts) => ({ sum: amounts.reduce((a, b) => a + b, 0), count: amounts.length }));
  const usual = usuals.find(({ sum, count }) => sum > 0 && amount.minor * count >= policy.unusual_multiple * sum);
  if (!usual) return [];
  const mean = usual.sum / usual.count;
  const multiple = Math.floor((amount.minor * 10) / mean) / 10;
  const message = `${formatMoney(amount)} is ${multiple} times the usual ${formatMoney({ ...amount, minor: Math.round(mean) })}.`;
  return [{ code: 'unusual_amount', message }];
}

/** `median` is that of the same tool's calls in its set. */
export function oddAmountFlag(policy: Policy, amount: Money, median: number): Flag[] {
  if (median === 0 || amount.minor < policy.unusual_multiple * median) return [];
  const multiple = Math.floor((amount.minor * 10) / median) / 10;
  const message = `${formatMoney(amount)} is ${multiple} times the set's usual ${formatMoney({ ...amount, minor: median })}.`;
  return [{ code: 'unusual_amount', message }];
}

export function repeatFlag(lastAt: number, now: number): Flag[] {
  return [{ code: 'repeat', message: `The same call was made ${formatDuration(Math.max(1000, now - lastAt))} ago.` }];
}

export function twinFlag(where: string): Flag[] {
  return [{ code: 'repeat', message: `The same call is waiting to be made, in ${where}.` }];
}
