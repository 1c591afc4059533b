import { z } from 'zod';
import { problem, quote, strictObject, suggest, type Problem } from '../errors/problem.ts';
import { functionSchema } from '../tool/define.ts';
import { formatDuration, positiveDurationSchema } from '../values/duration.ts';
import { idSchema } from '../values/ids.ts';
import { NOTICE_KINDS, type Channel } from './types.ts';

const NOT_EMPTY = 'An empty list would match nothing.\nAdd an entry, or remove the key.';

/** The options that every channel has. */
export const channelFields = {
  name: idSchema,
  kinds: z.array(z.enum(NOTICE_KINDS)).min(1, NOT_EMPTY).optional(),
  roles: z.array(z.string()).min(1, NOT_EMPTY).optional(),
};

/** Not strict: a channel may be an instance of a class, with fields of its own. */
export const channelSchema = z.object({ ...channelFields, send: functionSchema, check: functionSchema.optional() });

export const chasingSchema = strictObject({
  remind_after: z.array(positiveDurationSchema).max(10).optional(),
  escalate_after: positiveDurationSchema.optional(),
  escalate_to: z.string().min(1).nullable().default('operator'),
});

/** What happens about a request that nobody answers. The spans are counted from when it opened. */
export type Chasing = z.output<typeof chasingSchema>;

export function noticeProblems(
  channels: readonly Pick<Channel, 'roles'>[],
  { remind_after = [], escalate_after, escalate_to }: Chasing,
  known: { roles: readonly string[]; expiryMs: number },
): Problem[] {
  const roles = [...new Set([...known.roles, escalate_to ?? 'operator'])];
  const strangers = channels.flatMap((channel, index) =>
    (channel.roles ?? [])
      .filter((role) => !roles.includes(role))
      .map((role) =>
        problem(
          ['channels', index, 'roles'],
          `No notice is for the role ${quote(role)}.`,
          suggest(role, roles, 'roles'),
        ),
      ),
  );
  const late = Object.entries({ remind_after: Math.max(0, ...remind_after), escalate_after })
    .filter(([, ms = 0]) => ms >= known.expiryMs)
    .map(([key]) =>
      problem(
        ['notices', key],
        `By then a request has expired: requests_expire is ${formatDuration(known.expiryMs)}.`,
        'Give a shorter time.',
      ),
    );
  return [...strangers, ...late];
}
