// The exact content of a call, for a request and for a step of a plan.
import type { VNode } from 'preact';
import type { RequestItem, StepView } from '../../core/api/views.ts';
import type { JsonObject } from '../../core/values/json.ts';
import { visibleLine } from '../../core/values/visible.ts';
import { repeats } from '../../core/view/words.ts';
import { Facts, type Fact } from './facts.tsx';
import { Notice } from './notice.tsx';
import { Value } from './value.tsx';

type Details = RequestItem['details'];

const HEADERS = ['From', 'To', 'Cc', 'Bcc', 'Subject'];
const DIFF_LOOKS: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'hunk' };

const factsOf = (details: Details): Fact[] => details.map(({ label, value }) => [label, <Value value={value} />]);

function Mail({ details }: { details: Details }): VNode {
  const body = details.find(({ label }) => label === 'Body');
  const headers = details.filter(({ label }) => HEADERS.includes(label));
  return (
    <figure class="sheet">
      <figcaption>The message, as it will be sent</figcaption>
      <Facts facts={headers.map(({ label, value }) => [label, visibleLine(value) || '(empty)'])} />
      <p class="text letter">{body?.value}</p>
      <Facts facts={factsOf(details.filter((each) => each !== body && !headers.includes(each)))} />
    </figure>
  );
}

function Diff({ diff }: { diff: string }): VNode {
  const rows = diff.replace(/\r?\n$/, '').split(/\r?\n/);
  const firstHunk = rows.findIndex((row) => row.startsWith('@@'));
  return (
    <figure class="sheet">
      <figcaption>The change</figcaption>
      <div class="diff">
        {rows.map((row, i) => (
          <div class={i < firstHunk ? 'hunk' : DIFF_LOOKS[row.charAt(0)]}>{row}</div>
        ))}
      </div>
    </figure>
  );
}

interface Props {
  parameters: JsonObject;
  details: Details;
  diff: string | null;
  inPlan?: boolean;
}

/** Nothing is cut short or folded away. A parameter is left out only where a detail gives it word for word. */
export function Content({ parameters, details, diff, inPlan }: Props): VNode {
  const isMail = ['To', 'Subject', 'Body'].every((name) => details.some(({ label }) => label === name));
  const rest = Object.entries(parameters).filter(([name, value]) => !details.some((one) => repeats(one, name, value)));
  return (
    <>
      {isMail && <Mail details={details} />}
      {!isMail && details.length > 0 && (
        <figure class="sheet">
          <figcaption>Details</figcaption>
          <Facts facts={factsOf(details)} />
        </figure>
      )}
      {diff !== null && <Diff diff={diff} />}
      {rest.length > 0 && (
        <figure class="sheet">
          <figcaption>{rest.length < Object.keys(parameters).length ? 'Other parameters' : 'Parameters'}</figcaption>
          <Facts facts={rest.map(([name, value]) => [visibleLine(name), <Value value={value} inPlan={inPlan} />])} />
        </figure>
      )}
    </>
  );
}

export function Flags({ flags, title }: { flags: StepView['flags']; title: string }): VNode | null {
  if (flags.length === 0) return null;
  return (
    <Notice tone="bad" icon="flag" title={title}>
      <ul class="bullets">
        {flags.map(({ message }) => (
          <li class="text">{message}</li>
        ))}
      </ul>
    </Notice>
  );
}

export function Unverified({ reason }: { reason: string | null }): VNode | null {
  if (!reason) return null;
  return (
    <figure class="unverified">
      <figcaption>The requester's own words, unverified</figcaption>
      <blockquote class="text">{reason}</blockquote>
    </figure>
  );
}
