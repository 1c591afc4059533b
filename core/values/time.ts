import { formatDuration, inUnits } from './duration.ts';

export const iso = (ms: number): string => new Date(ms).toISOString();

/** Such as `in 4m 30s` or `2h ago`. */
export function relative(time: string, now: number = Date.now(), units: number = 2): string {
  const ms = Date.parse(time) - now;
  const unit = Math.abs(ms) < 3_600_000 ? 1000 : 60_000;
  const span = inUnits(Math.round(Math.abs(ms) / unit) * unit, units);
  if (span === '0s') return 'now';
  return ms > 0 ? `in ${span}` : `${span} ago`;
}

/** To the second, in UTC, so that it reads the same as the audit trail. */
export function absolute(time: string): string {
  return new Date(time).toISOString().replace(/\.\d+Z$/, 'Z');
}

export function moment(time: string | null): string | null {
  return time === null ? null : `${relative(time)} (${absolute(time)})`;
}

/** A countdown such as `4:07`. */
export function clock(ms: number): string {
  const seconds = Math.max(0, Math.ceil(ms / 1000));
  if (seconds >= 3600) return formatDuration(seconds * 1000);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`;
}
