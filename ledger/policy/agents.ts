// The ledger keeps the last manifest that was accepted for each agent, so that editing the policy cannot widen one.
import { SYSTEM, type Actor } from '../../core/actor.ts';
import type { AgentView } from '../../core/api/policy-views.ts';
import { entry } from '../../core/audit/records.ts';
import type { Settings } from '../../core/config/settings.ts';
import { refuse } from '../../core/errors/refusal.ts';
import {
  addedTools,
  manifestOf,
  mayCall,
  powersOf,
  wideningsOf,
  withdrawn,
  type Powers,
} from '../../core/policy/agents.ts';
import { whyNotAcceptManifest } from '../../core/policy/authority.ts';
import type { Manifest } from '../../core/policy/schema.ts';
import { declaredTools } from '../../core/tool/catalogue.ts';
import { hashJson } from '../../core/values/hash.ts';
import { iso } from '../../core/values/time.ts';
import { appendToPolicyChain } from '../audit/chain.ts';
import type { Db, Transaction } from '../drivers/database.ts';
import type { Ledger } from '../ledger.ts';

export function agentIds({ policy, principals }: Settings): string[] {
  const listed = principals.filter(({ kind }) => kind === 'agent').map(({ id }) => id);
  return [...new Set([...Object.keys(policy.agents), ...listed])].toSorted();
}

interface Manifests {
  configured: Manifest;
  /** Undefined for an agent that is new to the ledger. */
  accepted: Manifest | undefined;
  acceptedBy: string | null;
}

async function manifestsOf({ policy }: Settings, db: Db, id: string): Promise<Manifests> {
  const row = await db.selectFrom('agents').selectAll().where('id', '=', id).executeTakeFirst();
  if (!row) return { configured: manifestOf(policy, id), accepted: undefined, acceptedBy: null };
  const accepted = JSON.parse(row.manifest) as Manifest;
  const isDeleted = row.was_written === 1 && !Object.hasOwn(policy.agents, id);
  return {
    configured: isDeleted ? withdrawn(accepted) : manifestOf(policy, id),
    accepted,
    acceptedBy: row.accepted_by,
  };
}

export async function powersIn({ settings }: Ledger, db: Db, id: string): Promise<Powers> {
  const { configured, accepted } = await manifestsOf(settings, db, id);
  return powersOf(id, configured, accepted);
}

/** An agent's first manifest, and any change that widens nothing, take effect by themselves. Deleting one is such a change. */
export async function registerManifests(ledger: Ledger, transaction: Transaction): Promise<void> {
  const [{ settings }, { db }] = [ledger, transaction];
  const stored = await db.selectFrom('agents').select('id').where('was_written', '=', 1).orderBy('id').execute();
  const written = new Set(stored.map(({ id }) => id));
  for (const id of new Set([...agentIds(settings), ...written])) {
    const { configured, accepted } = await manifestsOf(settings, db, id);
    if (!accepted) await accept(ledger, transaction, id, 'agent_registered', SYSTEM);
    else if (hashJson(accepted) !== hashJson(configured) && wideningsOf(id, configured, accepted, []).length === 0) {
      await accept(ledger, transaction, id, 'agent_changed', SYSTEM);
    }
    if (!written.has(id) && Object.hasOwn(settings.policy.agents, id)) {
      await db.updateTable('agents').set({ was_written: 1 }).where('id', '=', id).execute();
    }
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
    const waiting = await agentView(ledger, transaction.db, id, actor, now);
    if (digest !== undefined && digest !== waiting.digest) {
      refuse('stale', 'The manifest is not the one with that digest.', 'Read it again, and accept that.');
    }
    if (waiting.widenings.length > 0) await accept(ledger, transaction, id, 'agent_accepted', actor);
    return agentView(ledger, transaction.db, id, actor, now);
  });
}

async function accept(
  ledger: Ledger,
  transaction: Transaction,
  id: string,
  event: string,
  actor: Actor,
): Promise<void> {
  const { configured } = await manifestsOf(ledger.settings, transaction.db, id);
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

export async function agentView(
  { settings }: Ledger,
  db: Db,
  id: string,
  viewer: Actor,
  now: number,
): Promise<AgentView> {
  const { configured, accepted = configured, acceptedBy } = await manifestsOf(settings, db, id);
  const powers = powersOf(id, configured, accepted);
  const { owner = null, risk = null, review_by = null } = configured;
  const declared = declaredTools(settings.catalogue).map(({ name }) => name);
  const widenings = wideningsOf(id, configured, accepted, declared);
  return {
    id,
    autonomy: powers.autonomy,
    tools: [...settings.catalogue.keys()].filter((name) => mayCall(powers, name)),
    user: powers.user,
    owner,
    risk,
    plan_review: powers.planReview,
    after_untrusted: powers.asksAfterUntrusted ? 'ask' : 'flag',
    review_by,
    review_overdue: review_by !== null && iso(now).slice(0, 10) > review_by,
    widenings,
    added_tools: addedTools(configured, accepted, declared),
    may_accept: widenings.length > 0 && whyNotAcceptManifest(viewer) === undefined,
    digest: hashJson(configured),
    accepted_by: acceptedBy,
  };
}
