import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Grantable, GrantView } from '../../core/api/policy-views.ts';
import { complaintOf, readInput } from '../../core/plan/bounds.ts';
import { isJsonObject } from '../../core/values/json.ts';
import { describeGrantUses } from '../../core/view/policy-words.ts';
import { WHY_SUSPENDED } from '../../core/view/words.ts';
import { useAct } from '../act.ts';
import { useLoad } from '../load.ts';
import { Badge } from '../parts/badge.tsx';
import { Button } from '../parts/button.tsx';
import { Facts } from '../parts/facts.tsx';
import { Field } from '../parts/field.tsx';
import { Failure } from '../parts/notice.tsx';
import { Empty, Loaded, Page, usePaging } from '../parts/page.tsx';
import { Moment } from '../parts/time.tsx';
import { client, useSession } from '../session.ts';
import { sentence } from '../words.ts';
import { PolicyCard } from './card.tsx';
import { Scope, useTerms } from './terms.tsx';

function Grant({ grant, reload }: { grant: GrantView; reload: () => void }): VNode {
  const { id, status, uses, max_uses: most } = grant;
  const [isActive, isSuspended] = [status === 'active', status === 'suspended'];
  return (
    <PolicyCard
      title={grant.tool}
      badge={
        <Badge tone={isActive ? 'good' : isSuspended ? 'warn' : 'plain'}>{sentence(status.replace('_', ' '))}</Badge>
      }
      action={grant.may_revoke && { label: 'Revoke', work: () => client.revokeGrant(id), after: reload }}
    >
      <Facts
        facts={[
          ['For', grant.user],
          ['Only when', <Scope scope={grant.scope} />],
          ['Used for', describeGrantUses(uses, most)],
          [status === 'expired' ? 'Expired' : 'Expires', status !== 'revoked' && <Moment time={grant.expires_at} />],
          ['Granted by', grant.granted_by],
          ['Suspended', isSuspended && WHY_SUSPENDED],
          ['Revoked by', grant.revoked_by],
        ]}
      />
    </PolicyCard>
  );
}

function NewGrant({ may: { own, others }, onDone }: { may: Grantable; onDone: () => void }): VNode {
  const self = useSession().principal.id;
  const names = [...new Set([...own, ...others])].map((name) => [name, name] as const);
  const [tool, setTool] = useState('');
  const [typedUser, setUser] = useState(self);
  const isForSelfOnly = tool === '' ? others.length === 0 : !others.includes(tool);
  const user = isForSelfOnly ? self : typedUser;
  const isBarred = tool !== '' && user.trim() === self && !own.includes(tool);
  const [text, setText] = useState('');
  const act = useAct();
  // One id for as long as the form is open, so that pressing again after a lost answer makes no second grant.
  const [id] = useState(() =>
    Array.from(crypto.getRandomValues(new Uint16Array(8)), (part) => part.toString(16).padStart(4, '0')).join(''),
  );
  const read = readInput(text.trim() || '{}');
  const parameters = read.ok && isJsonObject(read.value) ? read.value : undefined;
  const { terms, fields, words } = useTerms({ tool: tool || 'The tool', user, parameters: parameters ?? {} });
  return (
    <section class="card stack" aria-label="New grant">
      <div class="fields">
        <Field label="Tool" options={[['', 'Choose one'], ...names]} value={tool} onValue={setTool} />
        {isForSelfOnly ? (
          <Field
            label="For the user"
            hint="You can grant this only for your own calls"
            options={[[self, self]]}
            value={self}
            onValue={setUser}
          />
        ) : (
          <Field
            label="For the user"
            complaint={
              isBarred ? 'A rule bars you from approving your own calls of this tool. Name another user.' : undefined
            }
            value={user}
            onValue={setUser}
          />
        )}
        <Field
          label="Only with parameters"
          hint='Such as {"order": "O1"}'
          complaint={parameters ? undefined : (complaintOf(read) ?? 'Write a JSON object, such as {"order": "O1"}.')}
          value={text}
          onValue={setText}
        />
      </div>
      {fields}
      {words}
      <div class="pair">
        <Button onPress={onDone}>Close</Button>
        <Button
          guarded
          disabled={act.isBusy || !terms || !tool || !parameters || isBarred}
          onPress={() => terms && act.run(() => client.grant({ id, tool, user: user.trim(), ...terms }).then(onDone))}
        >
          Grant
        </Button>
      </div>
      <Failure refusal={act.failure} />
    </section>
  );
}

export function GrantsPage(): VNode {
  const paging = usePaging();
  const [isAdding, setAdding] = useState(false);
  const loading = useLoad(() => paging.load((page) => client.grants(page)), paging.size);
  const may = useLoad(() => client.grants({ limit: 1 }), null).value?.may_grant;
  const mayAdd = may !== undefined && may.own.length + may.others.length > 0;
  const close = (): void => {
    setAdding(false);
    loading.reload();
  };
  return (
    <Page title="Grants" lead="Standing approvals. Each stands in for a tier-3 confirmation, on calls with no flag.">
      {mayAdd && (
        <div class="row">
          <button type="button" class="button" aria-expanded={isAdding} onClick={() => setAdding(!isAdding)}>
            {may.others.length > 0 ? 'New grant' : 'New grant for your own calls'}
          </button>
        </div>
      )}
      {mayAdd && isAdding && <NewGrant may={may} onDone={close} />}
      <Loaded from={loading}>
        {({ items, next }) =>
          items.length === 0 ? (
            <Empty title="No grants">Choose "Always allow" on a request to make one.</Empty>
          ) : (
            <>
              <ul class="cards">
                {items.map((grant) => (
                  <Grant key={grant.id} grant={grant} reload={loading.reload} />
                ))}
              </ul>
              {paging.more(next)}
            </>
          )
        }
      </Loaded>
    </Page>
  );
}
