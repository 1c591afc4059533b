// A plan under review.
import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { visibleLine } from '../../core/values/visible.ts';
import { factsOf } from '../../core/view/sections/parts.ts';
import type { Plan, PlanStep, Section } from '../../core/view/sections/types.ts';
import { TierBadge } from '../parts/badge.tsx';
import { GateWords } from '../parts/gate.tsx';
import { sentence } from '../words.ts';

/** Draws the sections within the plan. */
type Draw = (sections: Section[]) => ComponentChildren;

function Entry({
  position,
  summary,
  children,
}: {
  position: number;
  summary: string;
  children: ComponentChildren;
}): VNode {
  return (
    <li>
      <span class="marker plain">{position}</span>
      <div class="step">
        <h3>{visibleLine(summary)}</h3>
        {children}
      </div>
    </li>
  );
}

function Step({ step, draw }: { step: PlanStep; draw: Draw }): VNode {
  const { effect, gate, amount } = step;
  const [isOpen, setOpen] = useState(!step.isBrief);
  return (
    <Entry {...step}>
      <p class="row meta">
        {effect === 'question' ? <span>A person chooses</span> : <TierBadge tier={step.tier} />}
        {gate && <GateWords gate={gate} />}
        {amount && <strong>{amount}</strong>}
        {effect === 'irreversible' && <span class="ink bad">No undo</span>}
        {effect !== null && effect !== 'irreversible' && effect !== 'question' && <span>{sentence(effect)}</span>}
        <code>{step.tool}</code>
      </p>
      {draw(step.notes)}
      <details open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
        <summary>
          Details of <code>{step.step}</code>
        </summary>
        {isOpen && <div class="stack">{draw(step.details())}</div>}
      </details>
    </Entry>
  );
}

export function PlanReview({ plan: { earlier, steps, totals }, draw }: { plan: Plan; draw: Draw }): VNode {
  const lasting = steps.filter(({ effect }) => effect === 'irreversible').length;
  const size = factsOf([['Steps', `${steps.length}${lasting > 0 ? `, of which ${lasting} cannot be undone` : ''}`]]);
  return (
    <>
      <div class="card">{draw([{ kind: 'facts', facts: [...size, ...totals] }])}</div>
      <section class="card stack" aria-label="Plan">
        <h2>Plan</h2>
        <ol class="timeline">
          {earlier.map((step) => (
            <Entry key={step.step} {...step}>
              <p class="row meta">
                <strong class="ink good">{sentence(step.status)}</strong>
                <code>{step.tool}</code>
                <code>{step.step}</code>
              </p>
            </Entry>
          ))}
          {steps.map((step) => (
            <Step key={step.step} step={step} draw={draw} />
          ))}
        </ol>
      </section>
    </>
  );
}
