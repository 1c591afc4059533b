// Who may change what policy keeps in the ledger. An action and the view that offers it both ask here.
import { hasRole, type Actor } from '../actor.ts';
import { refusal, type Refusal } from '../errors/refusal.ts';
import type { Grant } from '../stored/verdict.ts';

function unlessOperator(actor: Actor, purpose: string): Refusal | undefined {
  if (hasRole(actor, 'operator')) return undefined;
  return refusal('forbidden', `${purpose} needs the role operator.`, 'Ask someone who has it.');
}

export function whyNotSwitchBreaker(actor: Actor): Refusal | undefined {
  return unlessOperator(actor, 'Tripping or resetting a breaker');
}

export function whyNotAcceptManifest(actor: Actor): Refusal | undefined {
  const notPerson = refusal('forbidden', 'Only a person accepts a manifest.', 'Ask an operator to.');
  return unlessOperator(actor, 'Accepting a manifest') ?? (actor.kind === 'person' ? undefined : notPerson);
}

export function mayRevoke(actor: Actor, { user, by }: Grant): boolean {
  return hasRole(actor, 'approver', 'operator') || [user, by.id].includes(actor.id);
}
