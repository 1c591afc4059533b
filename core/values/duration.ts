import { z } from 'zod';

const SECOND = 1000;
const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;
export const LONGEST_MS = 3650 * DAY;

const UNITS: readonly (readonly [RegExp, number])[] = [
  [/^(ms|msecs?|milliseconds?)$/, 1],
  [/^(s|secs?|seconds?)$/, SECOND],
  [/^(m|mins?|minutes?)$/, MINUTE],
  [/^(h|hrs?|hours?)$/, HOUR],
  [/^(d|days?)$/, DAY],
];

/** A capital M alone means months to some and minutes to others. Every other unit is read in either case. */
const isAmbiguous = (text: string): boolean => /^[\d.]+\s*M$/.test(text.trim());

/** Milliseconds in text such as `500ms`, `5m` or `7 days`; undefined for anything else, or for more than ten years. */
export function parseDuration(text: string): number | undefined {
  const ms = lengthOf(text);
  return ms !== undefined && ms <= LONGEST_MS ? ms : undefined;
}

function lengthOf(text: string): number | undefined {
  const [, count, unit = ''] = /^(\d{1,15}(?:\.\d{1,9})?)\s*([a-z]+)$/.exec(text.trim().toLowerCase()) ?? [];
  const unitMs = UNITS.find(([spelling]) => spelling.test(unit))?.[1];
  return unitMs === undefined || isAmbiguous(text) ? undefined : Math.round(Number(count) * unitMs);
}

/** The two largest units, for people: `4m 30s`. */
export function formatDuration(ms: number): string {
  return inUnits(ms, 2);
}

/** As many of the largest units as are asked for. */
export function inUnits(ms: number, units: number): string {
  if (ms < SECOND) return ms <= 0 ? '0s' : `${Math.round(ms)}ms`;
  const whole = Math.round(ms / SECOND) * SECOND;
  const parts = [
    [Math.floor(whole / DAY), 'd'],
    [Math.floor((whole % DAY) / HOUR), 'h'],
    [Math.floor((whole % HOUR) / MINUTE), 'm'],
    [(whole % MINUTE) / SECOND, 's'],
  ] as const;
  const first = parts.findIndex(([count]) => count > 0);
  return parts
    .slice(first, first + units)
    .filter(([count]) => count > 0)
    .map(([count, unit]) => `${count}${unit}`)
    .join(' ');
}

const UNIT_NAMES = [
  [DAY, 'day'],
  [HOUR, 'hour'],
  [MINUTE, 'minute'],
  [SECOND, 'second'],
] as const;

/** Exactly, and for the middle of a sentence: `a day`, `an hour`, `90 minutes`. */
export function spellDuration(ms: number): string {
  const [unitMs, unit] = UNIT_NAMES.find(([each]) => ms % each === 0) ?? [1, 'millisecond'];
  if (ms !== unitMs) return `${ms / unitMs} ${unit}s`;
  return unit === 'hour' ? 'an hour' : `a ${unit}`;
}

const NOT_A_DURATION = 'This is not a duration.\nWrite a number and a unit, such as 500ms, 30s, 5m, 24h or 7d.';
const TOO_LONG = 'This is over ten years.\nGive 3650d at most.';
const AMBIGUOUS = 'The unit M could mean minutes or months.\nWrite min for minutes, or days for months, such as 30d.';

function read(text: string, context: z.RefinementCtx): number {
  const ms = parseDuration(text);
  if (ms !== undefined) return ms;
  context.addIssue({
    code: 'custom',
    message: isAmbiguous(text) ? AMBIGUOUS : lengthOf(text) ? TOO_LONG : NOT_A_DURATION,
  });
  return z.NEVER;
}

/** Text in, milliseconds out. */
export const durationSchema = z.string({ error: NOT_A_DURATION }).transform(read);

/** The same for what `formatDuration` writes, which may have several parts. */
export const durationsSchema = z
  .string({ error: NOT_A_DURATION })
  .max(40, NOT_A_DURATION)
  .transform((text, context) => text.split(/(?<=[a-z]) (?=\d)/i).map((part) => read(part, context)))
  .transform((parts) => parts.reduce((sum, ms) => sum + ms, 0));

export const positiveDurationSchema = durationSchema.refine(
  (ms) => ms > 0,
  'This duration cannot be zero.\nGive a longer one, such as 30s.',
);

/** A positive duration that stays text, for an option or a parameter that is handed on as it was written. */
export const durationTextSchema = z.string().superRefine((text, context) => {
  const [issue] = positiveDurationSchema.safeParse(text).error?.issues ?? [];
  if (issue) context.addIssue({ code: 'custom', message: issue.message, continue: false });
});
