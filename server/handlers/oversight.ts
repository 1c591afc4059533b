// The audit, breakers, limits, agents and gate health.
import type { Routes } from '../../client/client.ts';
import { seesAll, type Actor } from '../../core/actor.ts';
import * as inputs from '../../core/api/inputs.ts';
import type { AgentView, BreakerView } from '../../core/api/policy-views.ts';
import { quote, suggest } from '../../core/errors/problem.ts';
import { BelayerError, refuse, type Refusal } from '../../core/errors/refusal.ts';
import { whyNotAcceptManifest, whyNotSwitchBreaker } from '../../core/policy/authority.ts';
import { RESTORE_BREAKER } from '../../core/policy/restore.ts';
import { listAudit } from '../../ledger/audit/chain.ts';
import { verifyAudit } from '../../ledger/audit/verify.ts';
import { acceptManifest, agentIds, agentView, powersIn } from '../../ledger/policy/agents.ts';
import { breakerView, readBreakers, switchBreaker } from '../../ledger/policy/breakers.ts';
import { gateHealth, limitViews } from '../../ledger/policy/usage.ts';
import { listSummaries } from '../../ledger/tasks/list.ts';
import { actingAs, read, requireRole, viewerOf, type Caller } from './caller.ts';
import { auditIfForbidden } from './forbidden.ts';

type Oversight = Pick<
  Routes,
  | 'audit'
  | 'verifyAudit'
  | 'breakers'
  | 'tripBreaker'
  | 'resetBreaker'
  | 'limits'
  | 'agents'
  | 'acceptAgent'
  | 'gateHealth'
>;

export function oversightRoutes(caller: Caller): Oversight {
  const { ledger, actor } = caller;
  const { database, settings } = ledger;

  async function setBreaker(id: string, tripped: boolean): Promise<BreakerView> {
    await auditIfForbidden(caller, tripped ? 'trip_breaker' : 'reset_breaker', () =>
      throwIf(whyNotSwitchBreaker(actor)),
    );
    const { breakers } = settings.policy;
    const breaker = [...breakers, RESTORE_BREAKER].find((each) => each.id === id);
    if (!breaker)
      refuse(
        'not_found',
        `There is no breaker ${quote(id)}.`,
        suggest(
          id,
          breakers.map((each) => each.id),
          'breakers',
        ),
      );
    return switchBreaker(ledger, breaker, tripped, actor);
  }

  return {
    async audit(given) {
      const filter = read(inputs.auditFilterSchema, given);
      return listAudit(ledger, { ...filter, viewer: viewerOf(await actingAs(caller, filter)) });
    },
    async verifyAudit(filter) {
      requireRole(caller, 'Verifying the audit', 'auditor', 'operator');
      return verifyAudit(ledger, read(inputs.verifyFilterSchema, filter).task);
    },
    breakers: () =>
      database.read(async (snapshot) => {
        const items: BreakerView[] = [];
        const isHeld = (await readBreakers(snapshot.db)).tripped.includes(RESTORE_BREAKER.id);
        for (const breaker of [...(isHeld ? [RESTORE_BREAKER] : []), ...settings.policy.breakers])
          items.push(await breakerView(ledger, snapshot.db, breaker, actor, await snapshot.now()));
        return {
          items: seesAllUse(actor) ? items : items.map((each) => ({ ...each, calls: null, failures: null })),
          next: null,
        };
      }),
    tripBreaker: (id) => setBreaker(id, true),
    resetBreaker: (id) => setBreaker(id, false),
    async limits(given) {
      const filter = await ownUse(caller, read(inputs.limitFilterSchema, given));
      // A service may ask about anyone by name, but a list would tell it of other services' users, sessions and tasks.
      const sight = { onlyOf: seesAllUse(actor) ? undefined : filter.user, listsFullest: seesAll(actor) };
      return { items: await limitViews(ledger, filter, sight), next: null };
    },
    agents: () =>
      database.read(async (snapshot) => {
        const items: AgentView[] = [];
        for (const id of agentIds(settings))
          items.push(await agentView(ledger, snapshot.db, id, actor, await snapshot.now()));
        return {
          items: items.filter(({ id, user, owner }) => seesAll(actor) || [id, user, owner].includes(actor.id)),
          next: null,
        };
      }),
    async acceptAgent(id, options) {
      await auditIfForbidden(caller, 'accept_agent', () => throwIf(whyNotAcceptManifest(actor)));
      const known = agentIds(settings);
      if (!known.includes(id)) refuse('not_found', `There is no agent ${quote(id)}.`, suggest(id, known, 'agents'));
      return acceptManifest(ledger, id, read(inputs.acceptSchema, options).digest, actor);
    },
    async gateHealth(filter) {
      requireRole(caller, 'Gate health', 'approver', 'operator', 'auditor');
      return gateHealth(ledger, read(inputs.gateHealthFilterSchema, filter).window);
    },
  };
}

function throwIf(refused: Refusal | undefined): void {
  if (refused) throw new BelayerError(refused);
}

/** A service submits for any user, so it sees what any of them has used. */
function seesAllUse(actor: Actor): boolean {
  return seesAll(actor) || actor.kind === 'service';
}

/** Anyone else may ask only about use that they have a part in. */
async function ownUse({ ledger, actor }: Caller, filter: inputs.LimitFilter): Promise<inputs.LimitFilter> {
  const powers =
    actor.kind === 'agent' ? await ledger.database.read(({ db }) => powersIn(ledger, db, actor.id)) : undefined;
  const self = powers?.user ?? actor.id;
  const { user = self, agent = powers?.id, task, session } = filter;
  if (!seesAllUse(actor)) {
    const isOwn = async (named: inputs.EventFilter): Promise<boolean> =>
      (await listSummaries(ledger, { ...named, limit: 1, viewer: { id: actor.id, roles: [] } })).items.length > 0;
    const mayAsk =
      user === self &&
      agent === powers?.id &&
      (!task || (await isOwn({ task }))) &&
      (!session || (await isOwn({ session })));
    if (!mayAsk)
      refuse(
        'forbidden',
        "Seeing another's use of the limits needs the role approver, operator or auditor.",
        'Leave out the filter.',
      );
  }
  return { user, agent, task, session };
}
