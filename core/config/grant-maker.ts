// A grant speaks for its maker, so it counts only while they could still give that approval themselves.
import { LOCAL } from '../actor.ts';
import { isSatisfied } from '../policy/approvers.ts';
import { rulesForAll, rulesForSome, type Reach } from '../policy/grant-reach.ts';
import type { Policy } from '../policy/schema.ts';
import { approversOf } from '../policy/verdict.ts';
import type { Grant, Voter } from '../stored/verdict.ts';
import { rolesByGroup } from './oidc.ts';
import { isProgram, type Settings } from './settings.ts';

/** What is known of a grant's maker from outside the config's `principals`. */
export interface Sources {
  /** What the identity provider last said of them, and whether a sign-in made then would still last. */
  provider: { groups: readonly string[]; isCurrent: boolean } | undefined;
  /** From `users`. */
  userRoles: readonly string[];
}

/** Whether the maker's roles may have come from `users`. */
export function restsOnUsers({ delegated, by }: Grant): boolean {
  return delegated !== false && by.roles.length > 0;
}

/** The maker with those of their roles that they still hold, or nothing if they have lost all access. */
export function makerToday(settings: Settings, grant: Grant, { provider, userRoles }: Sources): Voter | undefined {
  const { by, delegated } = grant;
  const { oidc } = settings;
  if (isProgram(settings, by.id)) return undefined;
  const listed = settings.principals.find(({ id }) => id === by.id);
  if (by.id === LOCAL && !listed && !provider && !delegated) return by;

  const known = oidc ? rolesByGroup(oidc, settings.roles) : new Map<string, string[]>();
  const isAdmitted = provider && (oidc?.admit_everyone || provider.groups.some((group) => known.has(group)));
  // Those for whom a delegate acts need not be listed anywhere.
  if (delegated === false && !listed && !isAdmitted) return undefined;
  const held = [
    ...(listed?.roles ?? []),
    ...(provider?.isCurrent ? provider.groups.flatMap((group) => known.get(group) ?? []) : []),
    ...(restsOnUsers(grant) ? userRoles : []),
  ];
  return { id: by.id, roles: by.roles.filter((role) => held.includes(role)) };
}

/** Whether there may be a call within the grant's reach that this person could approve alone. */
export function couldApproveSome(policy: Policy, reach: Reach, maker: Voter): boolean {
  const always = rulesForAll(policy, reach);
  const owners = { user: reach.user, requestedBy: reach.user };
  return [always, ...rulesForSome(policy, reach).map((rule) => [...always, rule])].some((rules) =>
    isSatisfied([maker], approversOf(rules), owners),
  );
}
