import type { VNode } from 'preact';
import type { GateFigures } from '../../core/api/policy-views.ts';
import { formatDuration } from '../../core/values/duration.ts';
import { subjectsOf } from '../../core/view/gate-health.ts';
import { percent } from '../../core/view/words.ts';
import { useLoad } from '../load.ts';
import { Meter } from '../parts/badge.tsx';
import { Notice } from '../parts/notice.tsx';
import { Empty, Loaded, Page } from '../parts/page.tsx';
import { pageLink, type Query } from '../route.ts';
import { client } from '../session.ts';
import { DaysChart } from './days-chart.tsx';

function Gates({ title, gates }: { title: string; gates: GateFigures[] }): VNode {
  return (
    <table class="gates">
      <thead>
        <tr>
          {[title, 'Decisions', 'Approved', 'Edits', 'Median time'].map((heading) => (
            <th scope="col">{heading}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {gates.map(({ name, decisions, edits, approval_rate: rate, median_ms: median, warning }) => (
          <tr key={name}>
            <th scope="row">{name}</th>
            <td>{decisions}</td>
            <td>
              {decisions === 0 ? '–' : percent(rate)}
              {decisions > 0 && <Meter share={rate} tone={warning ? 'warn' : 'info'} />}
            </td>
            <td>{edits}</td>
            <td>{formatDuration(median)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Warnings({ lead, gates }: { lead: 'by' | 'of'; gates: GateFigures[] }): VNode {
  return (
    <>
      {gates.map(
        ({ name, warning }) =>
          warning && (
            <Notice key={name} tone="warn" title={`Possible rubber-stamping ${lead} ${name}`}>
              <p>{warning}</p>
            </Notice>
          ),
      )}
    </>
  );
}

export function GateHealthPage({ query: { window = '30d' } }: { query: Query }): VNode {
  const loading = useLoad(() => client.gateHealth({ window }), window);
  return (
    <Page title="Gate health" lead="A gate that says yes to everything, at once, protects nobody.">
      <nav class="row" aria-label="Period">
        {[7, 30, 90].map((days) => (
          <a class="button" href={pageLink('gate-health', { window: `${days}d` })} aria-current={window === `${days}d`}>
            {days} days
          </a>
        ))}
      </nav>
      <Loaded from={loading}>
        {(health) =>
          health.approvers.length === 0 ? (
            <Empty title="No decisions in this period">Figures appear once someone has approved or rejected.</Empty>
          ) : (
            <>
              <Warnings lead="by" gates={health.approvers} />
              <Warnings lead="of" gates={subjectsOf(health)} />
              <DaysChart health={health} />
              <Gates title="Approver" gates={health.approvers} />
              <Gates title="Asked about" gates={subjectsOf(health)} />
              <p class="muted">
                A decision is one person's yes or no. A batch or a set counts once for its approver, and once for each
                of its tools. An edit, or leaving items out, is neither yes nor no.
              </p>
            </>
          )
        }
      </Loaded>
    </Page>
  );
}
