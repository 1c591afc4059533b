import { check, problem, type Checked } from '../errors/problem.ts';
import type { Approvers, Grant } from '../stored/verdict.ts';
import { positiveDurationSchema } from '../values/duration.ts';
import type { JsonObject } from '../values/json.ts';
import { isSatisfied } from './approvers.ts';
import { hasScope, matches, namesHosts } from './match.ts';
import { matchSchema, type Match } from './schema.ts';
import type { ProposedCall, PolicyState } from './types.ts';

export const LONGEST_GRANT_MS = 30 * 24 * 3_600_000;

export const grantKey = (grant: Pick<Grant, 'id'>): string => `grant/${grant.id}`;

export function checkTerms(terms: {
  scope: JsonObject;
  expires_in: string;
}): Checked<{ scope: Match; lastsMs: number }> {
  const scope = check(matchSchema, terms.scope, ['scope']);
  const lasts = check(positiveDurationSchema, terms.expires_in, ['expires_in']);
  const problems = [scope, lasts].flatMap((checked) => (checked.ok ? [] : checked.problems));
  if (scope.ok && !hasScope(scope.value)) {
    const remedy = 'Narrow it by paths, recipients, hosts, parameters or amount_up_to.';
    problems.push(problem(['scope'], 'This grant has no scope: it would cover any call.', remedy));
  }
  if (lasts.ok && lasts.value > LONGEST_GRANT_MS) {
    problems.push(problem(['expires_in'], 'A grant lasts 30 days at most.', 'Give 30d or less.'));
  }
  if (!scope.ok || !lasts.ok || problems.length > 0) return { ok: false, problems };
  return { ok: true, value: { scope: scope.value, lastsMs: lasts.value } };
}

export function covers(
  grant: Grant,
  call: ProposedCall,
  approvers: readonly Approvers[],
  standing: PolicyState,
): boolean {
  const scope = matchSchema.safeParse(grant.scope);
  const used = standing.usage.get(grantKey(grant))?.used ?? 0;
  return (
    grant.tool === call.tool.name &&
    grant.user === call.user &&
    grant.revokedBy === null &&
    standing.now < grant.expiresAt &&
    used < (grant.maxUses ?? Infinity) &&
    isSatisfied([grant.by], approvers, call) &&
    scope.success &&
    matches(scope.data, call, 'allow') &&
    (standing.flags.length === 0 || namesHosts(scope.data, call))
  );
}
