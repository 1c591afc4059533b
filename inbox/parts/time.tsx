import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { absolute, clock, relative } from '../../core/values/time.ts';
import { serverNow } from '../session.ts';

const LOCAL = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

export const localTime = (time: string | number): string => LOCAL.format(new Date(time));

function useNow(everyMs: number): number {
  const [, setTick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTick((tick) => tick + 1), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return serverNow();
}

/** Such as `in 23h` or `4m ago`: one unit, so that the page does not tick. */
export function Relative({ time }: { time: string }): VNode {
  const now = useNow(10_000);
  const ms = Date.parse(time) - now;
  const within = ms > 0 ? 'within a minute' : 'just now';
  return (
    <time dateTime={time} title={absolute(time)}>
      {Math.abs(ms) < 60_000 ? within : relative(time, now, 1)}
    </time>
  );
}

export function Moment({ time }: { time: string }): VNode {
  return (
    <>
      <Relative time={time} /> <span class="muted nowrap">({localTime(time)})</span>
    </>
  );
}

export function Countdown({ until }: { until: string }): VNode {
  return (
    <span class="countdown" role="timer">
      {clock(Date.parse(until) - useNow(250))}
    </span>
  );
}
