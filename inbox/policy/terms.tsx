// What a grant covers and for how long, for "always allow" and for a new grant.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Decision } from '../../core/api/inputs.ts';
import { parseDuration } from '../../core/values/duration.ts';
import type { JsonObject } from '../../core/values/json.ts';
import { count } from '../../core/values/prose.ts';
import { visibleLine } from '../../core/values/visible.ts';
import { describeScope } from '../../core/view/policy-words.ts';
import { Field } from '../parts/field.tsx';
import { Notice } from '../parts/notice.tsx';
import { localTime } from '../parts/time.tsx';
import { serverNow } from '../session.ts';

const SPANS = [
  ['1h', '1 hour'],
  ['1d', '1 day'],
  ['7d', '7 days'],
  ['30d', '30 days'],
] as const;

export function Scope({ scope }: { scope: JsonObject }): VNode {
  return (
    <ul class="bullets">
      {describeScope(scope).map((condition) => (
        <li>{visibleLine(condition)}</li>
      ))}
    </ul>
  );
}

interface Given {
  tool: string;
  user: string;
  parameters: JsonObject;
  upTo?: string | null | undefined;
  hosts?: string[];
}

interface Terms {
  /** Undefined while they are not fit to send. */
  terms: Decision['grant'];
  fields: VNode;
  words: VNode;
}

export function useTerms({ tool, user, parameters, upTo, hosts: given = [] }: Given): Terms {
  const [form, setForm] = useState({
    amount: upTo ?? '',
    recipients: '',
    hosts: given.join(', '),
    paths: '',
    span: '1d',
    uses: '',
  });
  const bound = (name: keyof typeof form): { value: string; onValue: (value: string) => void } => ({
    value: form[name],
    onValue: (value) => setForm((old) => ({ ...old, [name]: value })),
  });
  // A comma inside braces belongs to a glob.
  const listed = (text: string): string[] => text.split(/,(?![^{]*\})/).flatMap((each) => each.trim() || []);
  const [recipients, hosts, paths] = [listed(form.recipients), listed(form.hosts), listed(form.paths)];
  const uses = form.uses.trim();
  const scope = {
    ...(Object.keys(parameters).length > 0 && { parameters }),
    ...(form.amount.trim() !== '' && { amount_up_to: form.amount.trim() }),
    ...(recipients.length > 0 && { recipients }),
    ...(hosts.length > 0 && { hosts }),
    ...(paths.length > 0 && { paths }),
  };
  const hasScope = Object.keys(scope).length > 0;
  const most = /^[1-9]\d{0,8}$/.test(uses) ? Number(uses) : undefined;
  const complaint = uses !== '' && most === undefined ? 'Give a whole number from 1, or nothing.' : undefined;
  return {
    terms: hasScope && !complaint ? { scope, expires_in: form.span, max_uses: most } : undefined,
    fields: (
      <div class="fields">
        <Field label="Only up to" hint="Such as 20.00 USD" {...bound('amount')} />
        <Field label="Only to" hint="Such as *@example.com, with commas between" {...bound('recipients')} />
        <Field label="Only at hosts" hint="Such as docs.example.com, with commas between" {...bound('hosts')} />
        <Field label="Only on paths" hint="Such as docs/**, with commas between" {...bound('paths')} />
        <Field label="Most calls" hint="Optional" inputMode="numeric" complaint={complaint} {...bound('uses')} />
        <Field label="Expires after" options={SPANS} {...bound('span')} />
      </div>
    ),
    words: hasScope ? (
      <Notice tone="warn" icon="key" title={`${tool} will run for ${user} with nobody asked, whenever`}>
        <Scope scope={scope} />
        <p>
          This lasts until <strong>{localTime(serverNow() + (parseDuration(form.span) ?? 0))}</strong>, for{' '}
          {most ? `at most ${count(most, 'call')}` : 'any number of calls'}. A call with a flag, or at tier 4, is still
          asked about.{hosts.length > 0 && ' But a read at these hosts is not, whatever data its link carries.'}
        </p>
      </Notice>
    ) : (
      <Notice tone="info" title="A grant needs a scope">
        <p>Narrow it by a parameter, an amount, recipients, hosts or paths.</p>
      </Notice>
    ),
  };
}
