// Reading an outlook, for the inbox and the terminal.
import type { Offer, Outlook } from '../api/outlook.ts';

type Action = Offer['action'];

/** The ways in which the action can go, the one with no options first. None if it is not open to the viewer. */
export function waysOf({ open }: Outlook, action: Action, hasReason: boolean = false): Offer[] {
  const all = open.filter((offer) => offer.action === action);
  const turnsOnReason = hasReason && all.some(({ with_reason }) => with_reason);
  return all.filter(({ with_reason = false }) => with_reason === turnsOnReason);
}

export function offerFor(outlook: Outlook, action: Action): Offer | undefined {
  return waysOf(outlook, action)[0];
}

export function whyClosed({ closed }: Outlook, action: Action): string | undefined {
  const refused = closed.find((each) => each.action === action);
  return refused && `${refused.message} ${refused.remedy}`;
}

/** Where `rollback` makes a difference: the way with it, the way without, and what to call the choice. */
export function rollbackChoice(ways: readonly Offer[]): { on: Offer; off: Offer; label: string } | undefined {
  const [plain, other] = ways;
  if (!plain || !other) return undefined;
  const [on, off] = other.rollback ? [other, plain] : [plain, other];
  if (off.stops) return { on, off, label: 'Also roll back what was done' };
  return {
    on,
    off,
    label: on.undoes.length > 0 ? 'Also stop the task, and roll back what was done' : 'Also stop the task',
  };
}
