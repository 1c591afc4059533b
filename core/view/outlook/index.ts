import type { Actor } from '../../actor.ts';
import type { Offer, Outlook } from '../../api/outlook.ts';
import type { Prefetched } from '../../task/commands.ts';
import { trialsOf, upToDate, withoutItems, type Ticked, type Trial } from '../../task/trials.ts';
import type { Task } from '../../task/types.ts';
import { sameJson } from '../../values/json.ts';
import { offerOf } from './sentences.ts';

/** An option is listed only if it makes a difference. Those with a reason stay together, since a form shows one kind. */
function differing(offers: Offer[]): Offer[] {
  const alike = (offer: Offer, withReason: boolean | undefined): Offer[] =>
    offers.filter(({ action, with_reason }) => action === offer.action && with_reason === withReason);
  const outcomes = (some: Offer[]): string[][] => some.map(({ leads_to }) => leads_to);
  return offers.filter((offer) => {
    const own = alike(offer, offer.with_reason);
    if (offer.with_reason && sameJson(outcomes(own), outcomes(alike(offer, undefined)))) return false;
    return own.find(({ leads_to }) => sameJson(leads_to, offer.leads_to)) === offer;
  });
}

export function outlookOf(stored: Task, actor: Actor, prefetched: Prefetched, ticked: Ticked): Outlook {
  const current = upToDate(stored, prefetched);
  const task = (ticked.items && withoutItems(current, prefetched, ticked.items)) ?? current;
  const trials = trialsOf(task, actor, prefetched, ticked);
  // A cancel is never refused for coming late. It then changes nothing, and is not offered.
  const isOpen = ({ way, after, refusal }: Trial): boolean => !refusal && (way.action !== 'cancel' || after !== task);
  return {
    version: stored.version,
    request: task.request?.id ?? null,
    open: differing(trials.filter(isOpen).map((trial) => offerOf(task, trial, prefetched))),
    closed: trials.flatMap(({ way: { action, with_reason }, refusal }) =>
      refusal && !with_reason ? [{ action, code: refusal.code, message: refusal.message, remedy: refusal.remedy }] : [],
    ),
  };
}
