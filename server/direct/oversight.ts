// The audit, breakers, limits, agents and gate health.
import type { Routes } from '../../client/client.ts';
import { seesAll } from '../../core/actor.ts';
import * as inputs from '../../core/inputs.ts';
import { quote, suggest } from '../../core/problem.ts';
import { BelayerError, refuse } from '../../core/refusal.ts';
import type { AgentView, BreakerView } from '../../core/view/policy-schema.ts';
import { acceptManifest, agentIds, agentView, powersIn } from '../../ledger/agents.ts';
import { listAudit } from '../../ledger/audit.ts';
import { breakerView, switchBreaker } from '../../ledger/breakers.ts';
import { listTasks } from '../../ledger/list-tasks.ts';
import { gateHealth, limitViews } from '../../ledger/usage.ts';
import { verifyAudit } from '../../ledger/verify-audit.ts';
import { mustBePerson } from '../../core/task/authority.ts';
import { actingAs, ownerOf, read, requireRole, type Caller } from './caller.ts';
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
      requireRole(caller, 'Tripping or resetting a breaker', 'operator'),
    );
    const { breakers } = settings.policy;
    const breaker = breakers.find((each) => each.id === id);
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
      return listAudit(ledger, { ...filter, owner: ownerOf(await actingAs(caller, filter)) });
    },
    async verifyAudit(filter) {
      requireRole(caller, 'Verifying the audit', 'auditor', 'operator');
      return verifyAudit(ledger, read(inputs.verifyFilterSchema, filter).task);
    },
    breakers: () =>
      database.read(async (snapshot) => {
        const items: BreakerView[] = [];
        for (const breaker of settings.policy.breakers)
          items.push(await breakerView(ledger, snapshot.db, breaker, await snapshot.now()));
        return { items, next: null };
      }),
    tripBreaker: (id) => setBreaker(id, true),
    resetBreaker: (id) => setBreaker(id, false),
    limits: async (filter) => ({
      items: await limitViews(ledger, await ownUse(caller, read(inputs.limitFilterSchema, filter))),
      next: null,
    }),
    agents: () =>
      database.read(async (snapshot) => {
        const items: AgentView[] = [];
        for (const id of agentIds(settings)) items.push(await agentView(ledger, snapshot.db, id, await snapshot.now()));
        return {
          items: items.filter(({ id, user, owner }) => seesAll(actor) || [id, user, owner].includes(actor.id)),
          next: null,
        };
      }),
    async acceptAgent(id, options) {
      await auditIfForbidden(caller, 'accept_agent', () => {
        requireRole(caller, 'Accepting a manifest', 'operator');
        const refused = mustBePerson(actor);
        if (refused) throw new BelayerError(refused);
      });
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

/** Without a role, one sees only use that one has a part in. A service submits for any user, so it sees theirs. */
async function ownUse({ ledger, actor }: Caller, filter: inputs.LimitFilter): Promise<inputs.LimitFilter> {
  const powers =
    actor.kind === 'agent' ? await ledger.database.read(({ db }) => powersIn(ledger, db, actor.id)) : undefined;
  const self = powers?.user ?? actor.id;
  const { user = self, agent = powers?.id, task, session } = filter;
  if (!seesAll(actor) && actor.kind !== 'service') {
    const isOwn = async (named: inputs.EventFilter): Promise<boolean> =>
      (await listTasks(ledger, { ...named, limit: 1, owner: actor.id })).items.length > 0;
    const mayAsk =
      user === self &&
      agent === powers?.id &&
      (!task || (await isOwn({ task }))) &&
      (!session || (await isOwn({ session })));
    if (!mayAsk) refuse('forbidden', "Seeing another's use of the limits needs a role.", 'Leave out the filter.');
  }
  return { user, agent, task, session };
}
