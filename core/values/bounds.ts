export const MAX_BYTES = 10 * 2 ** 20;
export const MAX_DEPTH = 64;
/** Lists, objects and all that is in them. The three bytes `{},` take 64 in memory, so a limit on bytes is not enough. */
export const MAX_VALUES = 250_000;

export type Limit = 'depth' | 'values';

/** Each limit in words that follow "it is". */
export const PAST: Record<Limit, string> = {
  depth: `nested deeper than the limit of ${MAX_DEPTH} levels`,
  values: 'over the limit of 250,000 values',
};

export const REMEDY_FOR: Record<Limit, string> = { depth: 'Flatten it.', values: 'Split it, or pass it as text.' };

export const INEXACT = { message: 'This number cannot be held exactly.', remedy: 'Put it in quotes, to make it text.' };
