import type { Routes } from '../../client/client.ts';
import type { Actor } from '../../core/actor.ts';
import { delegationSchema, grantFilterSchema, grantSchema } from '../../core/api/inputs.ts';
import type { Grantable } from '../../core/api/policy-views.ts';
import { quote, suggest, type Problem } from '../../core/errors/problem.ts';
import { BelayerError, invalid, orRefuse, refusal, refuse, type Refusal } from '../../core/errors/refusal.ts';
import { maskProblems } from '../../core/mask/mask.ts';
import { isSatisfied, objectionTo } from '../../core/policy/approvers.ts';
import { hashesBehindMasks, withoutMasked } from '../../core/policy/grant-masks.ts';
import { rulesForAll } from '../../core/policy/grant-reach.ts';
import { whyNeverMet } from '../../core/policy/grant-scope.ts';
import { checkTerms } from '../../core/policy/grants.ts';
import { matchSchema } from '../../core/policy/schema.ts';
import { approversOf } from '../../core/policy/verdict.ts';
import type { Request } from '../../core/stored/request.ts';
import type { Approvers } from '../../core/stored/verdict.ts';
import { mustBePerson } from '../../core/task/approval/authority.ts';
import type { DecideCommand } from '../../core/task/commands.ts';
import { stepAt } from '../../core/task/focus.ts';
import { traitsOf } from '../../core/tool/catalogue.ts';
import type { Facts } from '../../core/tool/types.ts';
import type { JsonObject } from '../../core/values/json.ts';
import { toolView } from '../../core/view/tool.ts';
import { loadLarge } from '../../ledger/large/load.ts';
import { grantView, grantViews } from '../../ledger/policy/grant-views.ts';
import { listGrants, makeGrant, revokeGrant, type NewGrant } from '../../ledger/policy/grants.ts';
import { actingAs, read, viewerOf, visibleTask, type Caller } from './caller.ts';
import { auditIfForbidden } from './forbidden.ts';

interface Terms {
  scope: JsonObject;
  expires_in: string;
  max_uses?: number | undefined;
}

/** What a grant takes from the call with whose approval it is made. */
interface Origin {
  approvers: readonly Approvers[];
  facts: Facts | undefined;
  masked: Record<string, string>;
}

export function grantRoutes(caller: Caller): Pick<Routes, 'grants' | 'grant' | 'revokeGrant'> {
  const { ledger } = caller;
  return {
    async grants(given) {
      const filter = read(grantFilterSchema, given);
      const acting = await actingAs(caller, filter);
      const page = await listGrants(ledger, { ...filter, viewer: viewerOf(acting) });
      return { ...page, items: await grantViews(ledger, page.items, acting.actor), may_grant: grantableBy(acting) };
    },
    async grant(options) {
      const terms = read(grantSchema, options, 'invalid_grant');
      const acting = await actingAs(caller, terms);
      const subject = { tool: terms.tool, user: terms.user ?? acting.actor.id };
      const grant = await auditIfForbidden(acting, 'grant', () => checkGrant(acting, subject, terms));
      return grantView(ledger, await makeGrant(ledger, { ...grant, id: terms.id }, acting.actor), acting.actor);
    },
    async revokeGrant(id, options) {
      const { actor } = await actingAs(caller, read(delegationSchema, options));
      return grantView(ledger, await revokeGrant(ledger, id, actor), actor);
    },
  };
}

/** The "always allow" that comes with an approval, if one does. */
export async function grantWithApproval(
  caller: Caller,
  request: Request,
  { grant, step }: DecideCommand['decision'],
): Promise<NewGrant | undefined> {
  if (!grant) return undefined;
  const { id, kind, shown } = request;
  await loadLarge(caller.ledger, [request]);
  if (kind !== 'confirm') refuse('invalid_grant', 'Only a confirmation can come with a grant.', 'Leave out `grant`.');
  if (shown.set)
    refuse('invalid_grant', 'The approval of a set cannot come with a grant.', 'Make the grant by itself.');
  const [item, ...others] = shown.items.filter((each) => (step ?? each.step) === each.step);
  const NAME_STEP = 'Name a step of the request with `step`.';
  if (!item || others.some(({ tool }) => tool !== item.tool))
    refuse('invalid_grant', 'A grant is for one tool.', NAME_STEP);
  if (others.length > 0 && maskProblems(grant.scope, []).length > 0) {
    refuse('invalid_grant', "A mask in a grant's scope stands for the value in one call.", NAME_STEP);
  }
  const { task } = await visibleTask(caller, shown.task);
  // The request has just been closed, and the decision will be refused for that.
  if (task.request?.id !== id) return undefined;
  const granted = stepAt(task, item.position - 1);
  await loadLarge(caller.ledger, [granted]);
  const { call } = granted;
  const masked = call
    ? hashesBehindMasks(grant.scope, { shown: item.parameters, real: call.parameters }, caller.ledger.keyed)
    : {};
  const origin = { approvers: shown.approvers, facts: others.length > 0 ? undefined : call?.facts, masked };
  return checkGrant(caller, { tool: item.tool, user: shown.user }, grant, origin);
}

async function checkGrant(
  { actor, ledger }: Caller,
  subject: Pick<NewGrant, 'tool' | 'user'>,
  terms: Terms,
  origin?: Origin,
): Promise<NewGrant> {
  const { catalogue, policy } = ledger.settings;
  const { user } = subject;
  const tool =
    catalogue.get(subject.tool) ??
    refuse(
      'invalid_grant',
      `Unknown tool ${quote(subject.tool)}.`,
      suggest(subject.tool, [...catalogue.keys()], 'tools'),
    );
  const checked = checkTerms(terms);
  const reach = { tool: traitsOf(tool), user, scope: checked.ok ? checked.value.scope : {} };
  // A rule that matches only some calls in the scope is checked against the grant's maker at each call.
  const refused = whyNotGrant(actor, user, origin?.approvers ?? approversOf(rulesForAll(policy, reach)));
  if (refused) throw new BelayerError(refused);

  const masked = origin && Object.keys(origin.masked).length > 0 ? { masked: origin.masked } : {};
  const plain = withoutMasked({ scope: terms.scope, ...masked });
  refuseFor(maskProblems(plain, ['scope']));
  const { lastsMs } = orRefuse(checked, 'invalid_grant', 'The grant');
  refuseFor(await whyNeverMet(policy, tool, { user, scope: matchSchema.parse(plain), example: origin?.facts }));
  return { ...subject, scope: terms.scope, ...masked, maxUses: terms.max_uses ?? null, lastsMs };
}

/** Stands for a user whom no rule names. No id is empty. */
const SOMEONE_ELSE = '';

function grantableBy({ actor, ledger }: Caller): Grantable {
  const { catalogue, policy } = ledger.settings;
  // No grant covers a call of tier 4.
  const tools = [...catalogue.values()].filter((tool) => toolView(tool).side_effect_tier < 4).map(traitsOf);
  const toolsFor = (user: string): string[] =>
    tools
      .filter((tool) => !whyNotGrant(actor, user, approversOf(rulesForAll(policy, { tool, user, scope: {} }))))
      .map(({ name }) => name);
  return { own: toolsFor(actor.id), others: toolsFor(SOMEONE_ELSE) };
}

function whyNotGrant(actor: Actor, user: string, approvers: readonly Approvers[]): Refusal | undefined {
  const owners = { user, requestedBy: user };
  const refused = mustBePerson(actor);
  if (refused || isSatisfied([actor], approvers, owners)) return refused;
  const why = objectionTo(actor, approvers, owners) ?? 'Such a call needs more than one approver.';
  return refusal(
    'forbidden',
    `Only someone who could approve the call alone can grant it. ${why}`,
    'Approve such calls one by one.',
  );
}

function refuseFor(problems: Problem[]): void {
  if (problems.length > 0) throw new BelayerError(invalid('invalid_grant', 'The grant', problems));
}
