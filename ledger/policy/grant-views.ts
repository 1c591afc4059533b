import type { Actor } from '../../core/actor.ts';
import type { GrantView } from '../../core/api/policy-views.ts';
import { couldApproveSome } from '../../core/config/grant-maker.ts';
import type { Settings } from '../../core/config/settings.ts';
import { mask } from '../../core/mask/mask.ts';
import { mayRevoke } from '../../core/policy/authority.ts';
import { grantKey } from '../../core/policy/grants.ts';
import { matchSchema } from '../../core/policy/schema.ts';
import type { Grant, Voter } from '../../core/stored/verdict.ts';
import { declaredTools, traitsOf } from '../../core/tool/catalogue.ts';
import { iso } from '../../core/values/time.ts';
import type { Ledger } from '../ledger.ts';
import { lookUpMakers, makerOf, type LookedUp } from './grant-makers.ts';
import { totalOf } from './tallies.ts';

export async function grantView(ledger: Ledger, grant: Grant, viewer: Actor): Promise<GrantView> {
  return viewOf(ledger, grant, viewer, await lookUpMakers(ledger, [grant]));
}

export async function grantViews(ledger: Ledger, grants: readonly Grant[], viewer: Actor): Promise<GrantView[]> {
  const lookedUp = await lookUpMakers(ledger, grants);
  const views: GrantView[] = [];
  for (const grant of grants) views.push(await viewOf(ledger, grant, viewer, lookedUp));
  return views;
}

function viewOf(ledger: Ledger, grant: Grant, viewer: Actor, lookedUp: LookedUp): Promise<GrantView> {
  const { settings, database } = ledger;
  const { id, tool, user, scope, maxUses, revokedBy } = grant;
  return database.read(async (snapshot) => {
    const now = await snapshot.now();
    const uses = await totalOf(snapshot.db, grantKey(grant), -1);
    const maker = await makerOf(ledger, snapshot.db, grant, { now, lookedUp });
    const status = statusOf(settings, grant, { now, uses, maker });
    return {
      id,
      tool,
      user,
      scope: mask(scope, {
        fields: declaredTools(settings.catalogue).find(({ name }) => name === tool)?.sensitive ?? [],
        values: [],
      }),
      status,
      uses,
      max_uses: maxUses,
      granted_by: grant.by.id,
      created_at: iso(grant.createdAt),
      expires_at: iso(grant.expiresAt),
      revoked_by: revokedBy,
      may_revoke: (status === 'active' || status === 'suspended') && mayRevoke(viewer, grant),
    };
  });
}

function statusOf(
  { catalogue, policy }: Settings,
  grant: Grant,
  { now, uses, maker }: { now: number; uses: number; maker: Voter | undefined },
): GrantView['status'] {
  if (grant.revokedBy !== null) return 'revoked';
  if (now >= grant.expiresAt) return 'expired';
  if (uses >= (grant.maxUses ?? Infinity)) return 'used_up';
  if (!maker) return 'suspended';
  const tool = catalogue.get(grant.tool);
  const reach = tool && {
    tool: traitsOf(tool),
    user: grant.user,
    scope: matchSchema.safeParse(grant.scope).data ?? {},
  };
  return !reach || couldApproveSome(policy, reach, maker) ? 'active' : 'suspended';
}
