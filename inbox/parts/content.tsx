// The exact content of a call, for a request and for a step of a plan.
import type { VNode } from 'preact';
import type { RequestItem } from '../../core/api/requests.ts';
import { headlineOf } from '../../core/policy/flags.ts';
import { visibleLine } from '../../core/values/visible.ts';
import { contentSections } from '../../core/view/sections/content.ts';
import type { Content as Part, Details } from '../../core/view/sections/types.ts';
import type { Section } from '../../core/view/sections/types.ts';
import { UNVERIFIED } from '../../core/view/words.ts';
import { Facts, type Fact } from './facts.tsx';
import { Notice } from './notice.tsx';
import { Value } from './value.tsx';

const DIFF_LOOKS: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'hunk' };

const factsOf = (details: Details): Fact[] => details.map(({ label, value }) => [label, <Value value={value} />]);

function Diff({ diff }: { diff: string }): VNode {
  const rows = diff.replace(/\r?\n$/, '').split(/\r?\n/);
  const firstHunk = rows.findIndex((row) => row.startsWith('@@'));
  return (
    <div class="diff">
      {rows.map((row, i) => (
        <div class={i < firstHunk ? 'hunk' : DIFF_LOOKS[row.charAt(0)]}>{row}</div>
      ))}
    </div>
  );
}

function insideOf(content: Part): VNode {
  switch (content.kind) {
    case 'message':
      return (
        <>
          <Facts facts={content.headers.map(({ label, value }) => [label, visibleLine(value) || '(empty)'])} />
          <p class="text letter">{content.body}</p>
          <Facts facts={factsOf(content.rest)} />
        </>
      );
    case 'details':
      return <Facts facts={factsOf(content.details)} />;
    case 'diff':
      return <Diff diff={content.diff} />;
    case 'parameters': {
      const inPlan = content.knownAfter !== null;
      const entries = Object.entries(content.parameters);
      return (
        <Facts facts={entries.map(([name, value]) => [visibleLine(name), <Value value={value} inPlan={inPlan} />])} />
      );
    }
  }
}

/** Nothing in it is cut short or folded away. */
export function ContentSheet({ content }: { content: Part }): VNode {
  return (
    <figure class="sheet">
      <figcaption>{content.label}</figcaption>
      {insideOf(content)}
    </figure>
  );
}

/** The content of a task's step. With `inPlan`, its parameters may still hold references. */
export function Content(call: Pick<RequestItem, 'parameters' | 'details' | 'diff'> & { inPlan: boolean }): VNode {
  const unresolved = call.inPlan ? { waitsFor: [], knownAfter: () => 'known later' } : undefined;
  return (
    <>
      {contentSections(call, unresolved).map((content) => (
        <ContentSheet content={content} />
      ))}
    </>
  );
}

export function Flags({ flags, label, isAlarm }: Extract<Section, { kind: 'flags' }>): VNode {
  return (
    <Notice tone={isAlarm ? 'bad' : 'info'} icon={isAlarm ? 'flag' : 'info'} title={label}>
      <ul class="bullets">
        {flags.map(({ code, message }) => (
          <li>
            <p class="text">
              {headlineOf(message)} <span class="meta">({visibleLine(code)})</span>
            </p>
            {message.includes('\n') && (
              <blockquote class="text source">{message.slice(headlineOf(message).length + 1)}</blockquote>
            )}
          </li>
        ))}
      </ul>
    </Notice>
  );
}

export function Instruction({ label, text }: { label: string; text: string }): VNode {
  return (
    <figure class="instruction">
      <figcaption>{visibleLine(label)}</figcaption>
      <blockquote class="text">{text}</blockquote>
    </figure>
  );
}

export function Unverified({ reason }: { reason: string | null }): VNode | null {
  if (!reason) return null;
  return (
    <figure class="unverified">
      <figcaption>{UNVERIFIED}</figcaption>
      <blockquote class="text">{reason}</blockquote>
    </figure>
  );
}
