// The commands that the server would take from this person, each with what it says would follow.
import type { Offer, Outlook } from '../../core/api/outlook.ts';
import { visibleLine } from '../../core/values/visible.ts';
import { whyClosed } from '../../core/view/offers.ts';
import { commands, para, type Line } from './layout.ts';
import { dim, yellow } from './paint.ts';

export type Command = readonly [action: Offer['action'], purpose: string, command: string];

export function sequelOf({ leads_to: lines, warnings }: Offer): string {
  return visibleLine([...lines, ...warnings].join(' '));
}

function conditionOf({ rollback, with_reason: hasReason }: Offer): string {
  const flags = [
    ...(hasReason ? ['--reason'] : []),
    ...(rollback === undefined ? [] : [rollback ? '--rollback' : '--no-rollback']),
  ];
  return flags.length > 0 ? `With ${flags.join(' and ')}: ` : '';
}

export function offerLines({ open }: Outlook, all: readonly Command[]): Line[] {
  return all.flatMap(([action, purpose, command]) => {
    const ways = open.filter((offer) => offer.action === action);
    const sequels = ways.map((way) => para(dim(conditionOf(way) + sequelOf(way)), '    '));
    return ways.length > 0 ? [...commands([[purpose, command]]), ...sequels] : [];
  });
}

/** Why the person cannot take the action, if they cannot. */
export function barredLines(outlook: Outlook, action: Offer['action']): Line[] {
  const why = whyClosed(outlook, action);
  return why === undefined ? [] : [para(yellow(visibleLine(why)))];
}
