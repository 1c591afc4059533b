// The filters by which tasks and audit records are found.
import { z } from 'zod';
import { problem } from '../errors/problem.ts';
import { orRefuse } from '../errors/refusal.ts';
import { userIdSchema } from '../values/ids.ts';
import { compoundsOf } from '../values/search-terms.ts';

const LONGEST_QUERY = 300;
const MOST_WORDS = 20;
const DAY_MS = 24 * 3_600_000;

export const momentSchema = z.union([z.iso.datetime({ offset: true }), z.iso.date()], {
  error: 'This is not a time.\nWrite ISO 8601, such as 2026-01-31 or 2026-01-31T09:00:00Z.',
});

const wordCount = (query: string): number => compoundsOf(query).flat().length;

const querySchema = z
  .string()
  .max(LONGEST_QUERY, {
    error: `This is over the limit of ${LONGEST_QUERY} characters.\nKeep the words that set the task apart.`,
    abort: true,
  })
  .refine(
    (query) => wordCount(query) > 0,
    'This has no word to look for.\nGive letters or digits, such as an order number or an address.',
  )
  .refine(
    (query) => wordCount(query) <= MOST_WORDS,
    `This has more than ${MOST_WORDS} words, where O-4711 counts as two.\nKeep the words that set the task apart.`,
  );

const period = (what: string) => ({
  since: momentSchema.optional().describe(`Only those ${what} at this time or later. A date begins at 00:00 UTC`),
  until: momentSchema.optional().describe(`Only those ${what} up to this time. A date includes its whole day, in UTC`),
});

export const taskSearch = {
  q: querySchema
    .optional()
    .describe(
      "Whole words, all of which are in the task's description or goal, or its steps' summaries or short parameters",
    ),
  tool: z.string().optional().describe('Only those with a step that uses this tool, in a set too'),
  ...period('created'),
};
export type TaskSearch = z.input<z.ZodObject<typeof taskSearch>>;

export const auditSearch = {
  actor: userIdSchema.optional().describe('Only what this person or service did, or a delegate did on their behalf'),
  tool: z.string().optional(),
  ...period('written'),
};

/** In milliseconds, with both ends included. */
export interface Period {
  from: number | undefined;
  to: number | undefined;
}

/** Refuses a period that ends before it begins. */
export function periodOf({ since, until }: Pick<TaskSearch, 'since' | 'until'>): Period {
  const from = since === undefined ? undefined : Date.parse(since);
  const to = until === undefined ? undefined : Date.parse(until) + (until.includes('T') ? 0 : DAY_MS - 1);
  if ((from ?? -Infinity) <= (to ?? Infinity)) return { from, to };
  const backwards = problem(
    ['since'],
    `This is after the end of the period, ${until}.`,
    'Swap the two, or change one.',
  );
  return orRefuse({ ok: false, problems: [backwards] }, 'bad_request', 'The request');
}
