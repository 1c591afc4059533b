// The filters by which tasks and audit records are found.
import { z } from 'zod';

export const momentSchema = z.union([z.iso.datetime({ offset: true }), z.iso.date()], {
  error: 'This is not a time.\nWrite ISO 8601, such as 2026-01-31 or 2026-01-31T09:00:00Z.',
});

export const taskSearch = {};

export const auditSearch = { tool: z.string().optional(), since: momentSchema.optional() };
