// The ledger keeps the last manifest that was accepted for each agent, so that editing the policy cannot widen one.
import { SYSTEM, type Actor } from '../core/actor.ts';
import { entry } from '../core/audit/records.ts';
import type { Settings } from '../core/config.ts';
import { hashJson } from '../core/hash.ts';
import { manifestOf, mayCall, powersOf, wideningsOf, type Powers } from '../core/policy/agents.ts';
import type { Manifest } from '../core/policy/schema.ts';
import { refuse } from '../core/refusal.ts';
import type { AgentView } from '../core/view/policy-schema.ts';
import { iso } from '../core/view/time.ts';
import { appendToPolicyChain } from './audit.ts';
import type { Db, Transaction } from './database.ts';
import type { Ledger } from './ledger.ts';

export function agentIds({ policy, principals }: Settings): string[] {
  const listed = principals.filter(({ kind }) => kind === 'agent').map(({ id }) => id);
  return [...new Set([...Object.keys(policy.agents), ...listed])].toSorted();
}

async function acceptedOf(db: Db, id: string): Promise<{ manifest: Manifest; by: string | null } | undefined> {
  const row = await db.selectFrom('agents').selectAll().where('id', '=', id).executeTakeFirst();
  return row && { manifest: JSON.parse(row.manifest) as Manifest, by: row.accepted_by };
}

export async function powersIn({ settings }: Ledger, db: Db, id: string): Promise<Powers> {
  return powersOf(id, manifestOf(settings.policy, id), (await acceptedOf(db, id))?.manifest);
}

/** An agent's first manifest, and any change that widens nothing, take effect by themselves. */
export async function registerManifests(ledger: Ledger, transaction: Transaction): Promise<void> {
  for (const id of agentIds(ledger.settings)) {
    const configured = manifestOf(ledger.settings.policy, id);
    const accepted = (await acceptedOf(transaction.db, id))?.manifest;
    if (accepted && (hashJson(accepted) === hashJson(configured) || wideningsOf(id, configured, accepted).length > 0))
      continue;
    await accept(ledger, transaction, id, accepted ? 'agent_changed' : 'agent_registered', SYSTEM);
  }
}

export function acceptManifest(
  ledger: Ledger,
  id: string,
  digest: string | undefined,
  actor: Actor,
): Promise<AgentView> {
  return ledger.database.write(async (transaction) => {
    await transaction.lock(['opening']);
    const now = await transaction.now();
    const waiting = await agentView(ledger, transaction.db, id, now);
    if (digest !== undefined && digest !== waiting.digest) {
      refuse('stale', 'The manifest is not the one with that digest.', 'Read it again, and accept that.');
    }
    if (waiting.widenings.length > 0) await accept(ledger, transaction, id, 'agent_accepted', actor);
    return agentView(ledger, transaction.db, id, now);
  });
}

async function accept(
  ledger: Ledger,
  transaction: Transaction,
  id: string,
  event: string,
  actor: Actor,
): Promise<void> {
  const configured = manifestOf(ledger.settings.policy, id);
  const row = { id, manifest: JSON.stringify(configured), accepted_by: actor === SYSTEM ? null : actor.id };
  await transaction.db
    .insertInto('agents')
    .values(row)
    .onConflict((conflict) => conflict.column('id').doUpdateSet(row))
    .execute();
  await appendToPolicyChain(
    ledger,
    transaction,
    entry(event, actor, await transaction.now(), { subject: id, digest: hashJson(configured) }),
  );
}

export async function agentView({ settings }: Ledger, db: Db, id: string, now: number): Promise<AgentView> {
  const configured = manifestOf(settings.policy, id);
  const { manifest = configured, by = null } = (await acceptedOf(db, id)) ?? {};
  const powers = powersOf(id, configured, manifest);
  const { owner = null, risk = null, review_by = null } = configured;
  return {
    id,
    autonomy: powers.autonomy,
    tools: [...settings.catalogue.keys()].filter((name) => mayCall(powers, name)),
    user: powers.user,
    owner,
    risk,
    plan_review: powers.planReview,
    review_by,
    review_overdue: review_by !== null && iso(now).slice(0, 10) > review_by,
    widenings: wideningsOf(id, configured, manifest),
    digest: hashJson(configured),
    accepted_by: by,
  };
}
