import { z } from 'zod';
import { tierSchema } from '../tool/define.ts';

const text = z.string().nullable();

/** Ids, hashes and fixed words only: never a task's content. */
export const auditRecordSchema = z
  .object({
    timestamp: z.iso.datetime(),
    event: z.string(),
    task_id: text.describe('Null for a change to policy, a grant, a limit, a breaker or an agent'),
    user_id: text,
    session_id: text,
    subject: text.describe('The grant, limit, breaker or agent that the record is about'),
    actor: z.string(),
    actor_verified: z.boolean().describe('False for a name given in a Temporal signal'),
    on_behalf_of: text,
    via: z.string(),
    step_id: text,
    tool_name: text,
    tier: tierSchema.nullable(),
    rules: z.array(z.string()),
    parameters_hash: text.describe('SHA-256 of the RFC 8785 JSON, in hex'),
    confirmation_shown: z.boolean().nullable(),
    user_confirmed: z.boolean().nullable(),
    execution_result: z.enum(['success', 'failure', 'cancelled', 'unknown']).nullable(),
    rollback_available: z.boolean().nullable(),
    error_message: text.describe('A fixed message for each kind of error'),
    request_id: text,
    action: text,
    digest: text,
    flags: z.array(z.string()),
    sequence: z.int().describe('Its place in its chain, from 1'),
    hash: z.string().describe('A keyed hash of this record and the one before it'),
  })
  .meta({ id: 'AuditRecord' });
export type AuditRecord = z.output<typeof auditRecordSchema>;

export const auditVerificationSchema = z
  .object({
    intact: z.boolean(),
    chains: z.int(),
    records: z.int(),
    breaks: z.array(z.object({ task: text, sequence: z.int(), message: z.string() })),
  })
  .meta({ id: 'AuditVerification' });
export type AuditVerification = z.output<typeof auditVerificationSchema>;
