import type { VNode } from 'preact';
import type { LimitView } from '../../core/api/policy-views.ts';
import { PAST_A_LIMIT } from '../../core/view/policy-words.ts';
import { useLoad } from '../load.ts';
import { Badge } from '../parts/badge.tsx';
import { Facts } from '../parts/facts.tsx';
import { besideFilters, Filters } from '../parts/filters.tsx';
import { Empty, Loaded, Page } from '../parts/page.tsx';
import type { Query } from '../route.ts';
import { client } from '../session.ts';
import { sentence } from '../words.ts';
import { PolicyCard } from './card.tsx';
import { Uses } from './limit-use.tsx';

const FIELDS = ['user', 'session', 'task', 'agent'].map((name) => ({ name, label: sentence(name) }));

/** How full it is for whoever, among those shown, has used most. Below zero if nobody is shown. */
const fillOf = ({ share, fullest }: LimitView): number => Math.max(share ?? -1, fullest?.[0]?.share ?? -1);

function whyNoFigure({ per, owner, use, fullest }: LimitView): string | null {
  if (fullest) return fullest.length === 0 ? `No ${per} is using it at present.` : null;
  if (use || per === 'call') return null;
  if (per === 'global' || owner !== null) return "Its use is not shown, since that includes other people's calls.";
  return per === 'agent' ? "An agent's use is not shown to you." : `To see its use, filter by a ${per} of yours.`;
}

function Limit({ limit, query }: { limit: LimitView; query: Query }): VNode {
  const { per, use, fullest } = limit;
  const whose = per === 'global' ? 'Use' : query[per] ? `The chosen ${per}` : 'Your own use';
  const missing = whyNoFigure(limit);
  return (
    <PolicyCard title={limit.id} badge={fillOf(limit) >= 1 ? <Badge tone="bad">Reached</Badge> : undefined}>
      <p>{sentence(limit.summary)}.</p>
      {fullest && fullest.length > 0 && <Uses title={`Fullest ${per}s`} per={per} uses={fullest} />}
      {use && (!fullest || use.share > 0 || query[per]) && <Uses title={whose} per={per} uses={[use]} />}
      {missing && <p class="muted">{missing}</p>}
      <Facts
        facts={[
          ['Tools', limit.tools.join(', ')],
          ['Past it', PAST_A_LIMIT[limit.on_exceed]],
        ]}
      />
    </PolicyCard>
  );
}

/** The fullest first. */
function Limits({ limits, query }: { limits: LimitView[]; query: Query }): VNode {
  const inUse = limits.filter(({ tools }) => tools.length > 0).toSorted((a, b) => fillOf(b) - fillOf(a));
  const idle = limits.filter(({ tools }) => tools.length === 0).map(({ id }) => id);
  return (
    <>
      {inUse.length === 0 ? (
        <Empty title="No limits in use">The policy sets none on these tools.</Empty>
      ) : (
        <ul class="cards">
          {inUse.map((limit) => (
            <Limit key={limit.id} limit={limit} query={query} />
          ))}
        </ul>
      )}
      {idle.length > 0 && <p class="muted">These count none of the configured tools: {idle.join(', ')}.</p>}
    </>
  );
}

export function LimitsPage({ query }: { query: Query }): VNode {
  const filter = { user: query.user, session: query.session, task: query.task, agent: query.agent };
  const loading = useLoad(() => client.limits(filter), filter, 'poll');
  return (
    <Page
      title="Limits"
      lead="Calls that have gone out have spent their share. Calls that still wait have reserved it."
    >
      <Filters page="limits" query={query} fields={FIELDS} failure={loading.failure} />
      <Loaded from={besideFilters(loading, FIELDS)}>{({ items }) => <Limits limits={items} query={query} />}</Loaded>
    </Page>
  );
}
