// How each section of a request looks on a page.
import type { VNode } from 'preact';
import type { RequestView } from '../../core/api/requests.ts';
import { visibleLine } from '../../core/values/visible.ts';
import { outcomeWord } from '../../core/view/sections/outcome.ts';
import type { FactLine, Fact, Section } from '../../core/view/sections/types.ts';
import { describeEntry } from '../../core/view/words.ts';
import { chosenId } from '../lists/entry.tsx';
import { Badge, TierBadge } from '../parts/badge.tsx';
import { ContentSheet, Flags, Instruction, Unverified } from '../parts/content.tsx';
import { Facts } from '../parts/facts.tsx';
import { Notice } from '../parts/notice.tsx';
import { localTime, Moment } from '../parts/time.tsx';
import { taskLink } from '../route.ts';
import { RequestItems } from '../set/review.tsx';
import { PlanDifference } from './difference.tsx';
import { Fields, Options } from './options.tsx';
import { PlanReview } from './plan.tsx';
import { Stakes } from './stakes.tsx';

function entryOf({ text, at, task, isGrave }: FactLine): VNode | string {
  if (task !== undefined) {
    const words = describeEntry({ text: visibleLine(text), task: chosenId(task) }, String);
    return <a href={taskLink(task)}>{words || 'Its page'}</a>;
  }
  if (at !== undefined) return text === '' ? <Moment time={at} /> : `${localTime(at)}, ${text}`;
  return isGrave ? <span class="ink bad">{text}</span> : text;
}

export function FactList({ facts, look }: { facts: Fact[]; look: 'beside' | 'above' }): VNode {
  return <Facts look={look} facts={facts.map(({ label, entries }) => [label, entries.map(entryOf)])} />;
}

function lookOf(section: Section, request: RequestView | undefined): VNode | null {
  const draw = (sections: Section[]): VNode => <Sections sections={sections} request={request} />;
  switch (section.kind) {
    case 'heading':
      return (
        <>
          <div class="row">
            {request?.kind === 'confirm' && <TierBadge tier={request.tier} />}
            <span class="muted">
              {section.title} for {section.owners}
            </span>
            {request && request.status !== 'open' && <Badge tone="plain">{outcomeWord(request)}</Badge>}
          </div>
          <h1>{visibleLine(section.summary)}</h1>
          {section.place && <p class="meta">{section.place}</p>}
        </>
      );
    case 'flags':
      return <Flags {...section} />;
    case 'alert':
      return (
        <Notice tone={section.isTrouble ? 'bad' : 'warn'} title={section.label}>
          {section.lines.map((line) => (
            <p class="text">{line}</p>
          ))}
        </Notice>
      );
    case 'note':
      return <p class={section.isGrave ? 'text ink bad' : 'text'}>{section.text}</p>;
    case 'options':
      // While the question is open, its form lists them.
      return request?.status === 'open' ? null : <Options label={section.label} options={section.options()} />;
    case 'form':
      return request?.status === 'open' ? null : <Fields label={section.label} form={section.form()} />;
    case 'difference':
      return <PlanDifference label={section.label} difference={section.difference} />;
    case 'plan':
      return <PlanReview plan={section.plan()} draw={draw} />;
    case 'stakes':
      return <Stakes stakes={section.stakes} />;
    case 'items':
      return request ? <RequestItems section={section} request={request} draw={draw} /> : null;
    case 'call':
      return (
        <section class="stack">
          {section.caption && (
            <div>
              <h2>{visibleLine(section.caption.summary)}</h2>
              <p class="meta">{section.caption.place}</p>
            </div>
          )}
          {draw(section.sections())}
        </section>
      );
    case 'message':
    case 'details':
    case 'diff':
    case 'parameters':
      return <ContentSheet content={section} />;
    case 'facts':
      return <FactList facts={section.facts} look="beside" />;
    case 'instruction':
      return <Instruction {...section} />;
    case 'reason':
      return <Unverified reason={section.text} />;
    case 'about':
      return (
        <section class="about" aria-label="About this request">
          <FactList facts={section.facts} look="above" />
        </section>
      );
    case 'prompt':
    case 'outcome':
      // These are `Decide` and `Outcome`, which the page places by whether it saw the request while it was open.
      return null;
  }
}

/** With no `request` it draws only content, such as that of a task's item. */
export function Sections({ sections, request }: { sections: Section[]; request?: RequestView | undefined }): VNode {
  return <>{sections.map((section) => lookOf(section, request))}</>;
}
