import type { RequestItem, RequestView } from '../api/views.ts';
import { asText } from '../values/json.ts';
import { visible, visibleLine } from '../values/visible.ts';

/** Further lines are set off by a bar, so that content cannot pass for a line of the prompt. */
function field(label: string, value: string | null): string[] {
  if (value === null) return [];
  const [first = '', ...rest] = visible(value).split('\n');
  if (rest.length === 0) return [label === '' ? `  ${first}` : `  ${visibleLine(label)}: ${first}`];
  return [`  ${visibleLine(label)}:`, ...[first, ...rest].map((line) => `  | ${line}`)];
}

function describe(item: RequestItem, { kind, total_steps }: Omit<RequestView, 'text'>): string[] {
  const head = `Step ${item.position} of ${total_steps}, ${item.tool}, tier ${item.tier}: ${visibleLine(item.summary)}`;
  if (kind === 'plan') return [head];
  return [
    head,
    ...field('Parameters', asText(item.parameters)),
    ...item.details.flatMap(({ label, value }) => field(label, value)),
    ...field('Diff', item.diff),
    ...field('Consequence', item.consequence),
    ...field('Undo', item.undo ?? 'It cannot be undone.'),
  ];
}

/** The whole request as plain text, for a chat. */
export function requestText(request: Omit<RequestView, 'text'>): string {
  const { kind, labels, phrase, expires_at } = request;
  const each = (label: string, values: readonly (string | null)[]): string[] =>
    values.flatMap((value) => (value === null ? [] : [`${label}: ${visibleLine(value)}`]));
  const blocks = [
    [
      visibleLine(request.summary),
      `For ${request.user}, requested by ${request.requested_by}, in the task ${request.task}.`,
    ],
    [
      ...each('Why it changed', [request.difference?.cause ?? null]),
      ...(request.difference?.steps ?? []).flatMap(({ change, step, tool, summary, changes }) => [
        visibleLine(`${change}: ${step}, ${tool}: ${summary}`),
        ...changes.map((line) => `  ${visibleLine(line)}`),
      ]),
    ],
    labels?.map((label, index) => `  ${index + 1}. ${visibleLine(label)}`) ??
      request.items.flatMap((item) => describe(item, request)),
    [
      ...each(
        'Warning',
        request.flags.map(({ message }) => message),
      ),
      ...each('Why you are asked', request.why),
      ...each('If a later step fails', [request.if_later_failure]),
      ...each('Limit', request.limits),
      ...each('Earlier attempt', request.earlier_attempts),
      ...each("The requester's reason (unverified)", [request.requester_reason]),
      ...each('Once approved, it can be cancelled for', [request.cancel_window]),
    ],
    [
      ...each('Recommended', kind === 'plan' || kind === 'confirm' ? [request.recommended] : []),
      ...each('To approve, type', [phrase]),
      ...(request.reauth_required ? ['The approver must authenticate again.'] : []),
      `Answer with: ${request.actions.join(', ')}.${expires_at === null ? '' : ` Expires at ${expires_at}.`}`,
    ],
  ];
  return blocks
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n');
}
