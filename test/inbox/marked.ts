// A request of each kind with a marker of its own in every field that holds words.
import { requestViewSchema, type RequestKind, type RequestView } from '../../core/api/requests.ts';
import { requestText } from '../../core/view/text.ts';

const TIME = '2030-01-02T03:04:05.000Z';

/** `tail` follows each marker in the fields that a plan, a tool or a person writes. */
export function markedRequest(kind: RequestKind, status: 'open' | 'decided', task: string, tail: string) {
  const markers = [task];
  const id = (name: string) => markers[markers.push(`${name}-m${markers.length}x`) - 1]!;
  const words = (name: string) => id(name) + tail;
  const money = (minor: number) => {
    markers.push(`${minor} JPY`);
    return [`${minor} JPY`, { minor, currency: 'JPY' }] as const;
  };
  const only = <Value>(kinds: RequestKind[], value: () => Value) => (kinds.includes(kind) ? value() : null);
  const flags = () => [{ code: id('code'), message: words('flag') }];
  const terms = () => ({
    effect: 'write',
    confirmation: 'soft',
    is_resolved: true,
    known_after: [],
    reason: words('reason'),
    needs: [],
    optional: true,
    group: words('group'),
    when: { ref: id('ref'), equals: id('equals') },
    flags: flags(),
    cancel_window: id('window'),
    verdict: { outcome: 'allow', rules: [id('rule')] },
    why: [words('why')],
    batch: [],
    message: words('message'),
  });
  const place = (position: number) => ({ step: id('step'), position, tool: id('tool'), tier: 3 });
  const item = (position: number, summary: string, labels: string[]) => {
    const [amount, amount_money] = money(7000 + position);
    return {
      ...place(position),
      summary,
      parameters: { [id('name')]: words('value'), nested: [{ [id('name')]: words('value') }] },
      details: [...labels, words('label')].map((label) => ({ label, value: words('detail') })),
      diff: `+${words('added')}\n-${words('removed')}`,
      consequence: words('consequence'),
      undo: words('undo'),
      amount,
      amount_money,
      terms: only(['plan'], terms),
    };
  };
  const summary = words('summary');
  // The call of a question is the question and its options.
  const asking = { summary, parameters: {}, details: [], diff: null, consequence: null, undo: null };
  const items = only(['question'], () => [{ ...place(2), ...asking, amount: null, amount_money: null, terms: null }]) ??
    only(['plan', 'confirm'], () => [
      item(2, words('first'), []),
      item(3, words('second'), ['From', 'To', 'Subject', 'Body']),
    ]) ?? [item(2, summary, [])];
  const labels = only(['question'], () => [words('label'), words('label')]);
  const options = labels?.map((name) => ({ name, [id('field')]: words('rest') })) ?? null;
  const description = words('description');
  const fields = requestViewSchema.omit({ text: true }).parse({
    id: `${kind}_${status}`,
    task,
    user: id('user'),
    requested_by: id('requester'),
    agent: id('agent'),
    task_description: description,
    kind,
    status,
    actions: [],
    tier: 3,
    digest: '',
    summary: kind === 'plan' ? `${summary} ${description}` : summary,
    items,
    plan: only(['plan'], () => {
      const [estimated_cost, cost] = money(9000);
      return {
        on_failure: 'ask',
        on_stop: 'keep',
        total_confirmations_needed: 0,
        estimated_cost,
        estimated_cost_money: [cost],
        start_at: TIME,
        earlier_steps: [{ ...item(1, words('earlier'), []), status: 'done' }],
      };
    }),
    difference: only(['plan'], () => ({
      cause: words('cause'),
      steps: [{ ...place(2), change: 'changed', replaces: id('old'), summary: words('new'), changes: [words('how')] }],
    })),
    total_steps: 3,
    why: [words('why'), words('why')],
    if_later_failure: words('later'),
    earlier_attempts: [],
    attempts: [{ at: TIME, step: id('step'), phase: 'apply', outcome: 'failed', error: words('error') }],
    requester_reason: words('reason'),
    instruction: words('instruction'),
    limits: [words('limit')],
    limits_left: [],
    question: only(['question'], () => words('question')),
    options,
    labels,
    default: options?.[1] ?? null,
    phase: null,
    phrase: status === 'open' ? only(['confirm'], () => id('phrase')) : null,
    reauth_required: false,
    approvers: [{ role: null, quorum: 2, not_requester: false, approved_by: [], is_due: true }],
    votes: [id('voter')],
    cancel_window: only(['confirm'], () => id('window')),
    flags: flags(),
    recommended: 'reject',
    created_at: TIME,
    expires_at: TIME,
    decision: status === 'open' ? null : { action: 'reject', by: id('decider'), via: id('via'), at: TIME },
  });
  const request: RequestView = { ...fields, text: requestText(fields) };
  return { request, markers: [...markers, '2 people'] };
}
