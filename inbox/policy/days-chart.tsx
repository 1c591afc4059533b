import type { VNode } from 'preact';
import type { GateHealth } from '../../core/api/policy-views.ts';
import { count } from '../../core/values/prose.ts';
import { serverNow } from '../session.ts';

const DAY_MS = 86_400_000;
const MOST_DAYS = 120;
const SHORT = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric', timeZone: 'UTC' });

const short = (day: string): string => SHORT.format(new Date(day));

/** Days with no decision are drawn too, or a gap would not show. */
function everyDay({ since, days }: GateHealth): GateHealth['days'] {
  const last = Math.floor(serverNow() / DAY_MS);
  const length = Math.min(MOST_DAYS, last - Math.floor(Date.parse(since) / DAY_MS) + 1);
  return Array.from({ length }, (_, i) => {
    const day = new Date((last - length + 1 + i) * DAY_MS).toISOString().slice(0, 10);
    return days.find((each) => each.day === day) ?? { day, decisions: 0, approved: 0, edits: 0 };
  });
}

export function DaysChart({ health }: { health: GateHealth }): VNode {
  const days = everyDay(health);
  const top = 2 * Math.ceil(Math.max(1, ...days.map(({ decisions }) => decisions)) / 2);
  const height = (amount: number): { height: string } => ({ height: `${(amount / top) * 100}%` });
  const said = ({ day, decisions, approved }: (typeof days)[number]): string =>
    `${short(day)}: ${count(decisions, 'decision')}, ${approved} approved`;
  const busy = days.filter(({ decisions }) => decisions > 0);
  return (
    <section class="card stack">
      <div class="row spread">
        <h2>Decisions a day</h2>
        <p class="row legend">
          <span class="yes">Approved</span>
          <span class="no">Rejected</span>
        </p>
      </div>
      <div class="chart" role="img" aria-label={busy.map(said).join('. ')}>
        <div class="scale">
          {[top, top / 2, 0].map((mark) => (
            <span>{mark}</span>
          ))}
        </div>
        <div class="bars">
          {days.map((each) => (
            <div title={said(each)}>
              <i class="no" style={height(each.decisions - each.approved)} />
              <i class="yes" style={height(each.approved)} />
            </div>
          ))}
        </div>
        <div class="dates">
          {[days[0], days[Math.floor(days.length / 2)], days.at(-1)].map((each) => (
            <span>{each && short(each.day)}</span>
          ))}
        </div>
      </div>
    </section>
  );
}
