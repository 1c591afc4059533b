// What the server says that an action would lead to. A form adds no promise of its own.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Offer } from '../../core/api/outlook.ts';
import { visibleLine } from '../../core/values/visible.ts';
import { rollbackChoice } from '../../core/view/offers.ts';
import { Choice } from './field.tsx';
import { Notice } from './notice.tsx';

export function LeadsTo({ offer, title }: { offer: Offer | undefined; title: string }): VNode | null {
  if (!offer) return null;
  return (
    <div class="leads-to" role="group" aria-label={title}>
      <p>
        <strong>{title}</strong>
      </p>
      <ul class="bullets">
        {offer.leads_to.map((line) => (
          <li>{visibleLine(line)}</li>
        ))}
      </ul>
      {offer.warnings.map((warning) => (
        <Notice tone="warn" title={visibleLine(warning)} />
      ))}
    </div>
  );
}

/** Of the ways in which a reject or a cancel can go, the chosen one. `choice` is null if there is only one. */
export function useWay(ways: readonly Offer[]): { offer: Offer | undefined; choice: VNode | null } {
  const [wanted, setWanted] = useState<boolean>();
  const both = rollbackChoice(ways);
  if (!both) return { offer: ways[0], choice: null };
  const isOn = wanted ?? both.on === ways[0];
  return {
    offer: isOn ? both.on : both.off,
    choice: (
      <Choice checked={isOn} onChecked={setWanted}>
        {both.label}
      </Choice>
    ),
  };
}
