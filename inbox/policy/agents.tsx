import type { VNode } from 'preact';
import type { AgentView } from '../../core/api/policy-views.ts';
import { AFTER_UNTRUSTED } from '../../core/view/policy-words.ts';
import { useLoad } from '../load.ts';
import { Badge } from '../parts/badge.tsx';
import { Facts } from '../parts/facts.tsx';
import { Notice } from '../parts/notice.tsx';
import { Empty, Loaded, Page } from '../parts/page.tsx';
import { client } from '../session.ts';
import { sentence } from '../words.ts';
import { PolicyCard } from './card.tsx';

const AUTONOMY = { read: 'Reads', draft: 'Reads and drafts', write: 'Reads, drafts and changes that can be undone' };

function Agent({ agent, reload }: { agent: AgentView; reload: () => void }): VNode {
  const { id, digest, widenings } = agent;
  const work = (): Promise<unknown> => client.acceptAgent(id, { digest });
  return (
    <PolicyCard
      title={id}
      badge={<Badge tone={agent.autonomy === 'write' ? 'warn' : 'plain'}>Autonomy: {agent.autonomy}</Badge>}
      action={agent.may_accept && { label: 'Accept the wider manifest', work, after: reload }}
    >
      <Facts
        facts={[
          ['With no person', AUTONOMY[agent.autonomy]],
          ['Tools', agent.tools.join(', ') || 'None'],
          ['Acts for', agent.user],
          ['Owner', agent.owner],
          ['Risk', agent.risk],
          ['Risky plans', agent.plan_review === 'require' ? 'Wait for a review' : 'Start with no review'],
          ['Untrusted content', AFTER_UNTRUSTED[agent.after_untrusted]],
          ['Review by', agent.review_by],
          ['Accepted by', agent.accepted_by],
        ]}
      />
      {agent.review_overdue && <Notice tone="warn" title="Its review is overdue" />}
      {widenings.length > 0 && (
        <Notice tone="warn" icon="key" title="Its manifest asks for more, which an operator must accept">
          <ul class="bullets">
            {widenings.map((widening) => (
              <li>{sentence(widening)}</li>
            ))}
          </ul>
        </Notice>
      )}
    </PolicyCard>
  );
}

/** Not live, so that the manifest which is accepted is the one that was read. */
export function AgentsPage(): VNode {
  const loading = useLoad(() => client.agents(), null);
  return (
    <Page title="Agents" lead="What each may call, and how far it may go with no person.">
      <Loaded from={loading}>
        {({ items }) =>
          items.length === 0 ? (
            <Empty title="No agents">
              Give one a manifest under <code>policy.agents</code>.
            </Empty>
          ) : (
            <ul class="cards">
              {items.map((agent) => (
                <Agent key={agent.id} agent={agent} reload={loading.reload} />
              ))}
            </ul>
          )
        }
      </Loaded>
    </Page>
  );
}
