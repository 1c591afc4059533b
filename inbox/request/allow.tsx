import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { isAboutHost } from '../../core/policy/flags.ts';
import { hostsIn } from '../../core/values/links.ts';
import { visibleLine } from '../../core/values/visible.ts';
import { offerFor } from '../../core/view/offers.ts';
import { Button } from '../parts/button.tsx';
import { Choice } from '../parts/field.tsx';
import { LeadsTo } from '../parts/offer.tsx';
import { useTerms } from '../policy/terms.tsx';
import type { ModeProps } from './form.tsx';

/** It starts as narrow as it can be, at this very call. Each widening is the approver's own act. */
export function Allow({ request: { items, user, flags }, task, outlook, decide, isBusy, go }: ModeProps): VNode {
  const [item] = items;
  // A masked parameter is sent as it is shown, and the server ties the grant to the real value behind it.
  const parameters = Object.entries(item?.parameters ?? {});
  const [freed, setFreed] = useState<string[]>([]);
  const { terms, fields, words } = useTerms({
    tool: item?.tool ?? '',
    user,
    parameters: Object.fromEntries(parameters.filter(([name]) => !freed.includes(name))),
    upTo: task.plan.steps.find(({ id }) => id === item?.step)?.amount,
    hosts: flags.some(isAboutHost) ? hostsIn(item?.parameters ?? {}) : [],
  });
  return (
    <>
      {parameters.length > 0 && (
        <fieldset>
          <legend>Only with the same</legend>
          {parameters.map(([name]) => (
            <Choice
              checked={!freed.includes(name)}
              onChecked={(isKept) => setFreed(isKept ? freed.filter((each) => each !== name) : [...freed, name])}
            >
              {visibleLine(name)}
            </Choice>
          ))}
        </fieldset>
      )}
      {fields}
      {words}
      <LeadsTo offer={offerFor(outlook, 'approve')} title="As for this call" />
      <div class="pair">
        <Button onPress={() => go('start')}>Back</Button>
        <Button guarded disabled={!terms} isBusy={isBusy} onPress={() => decide({ action: 'approve', grant: terms })}>
          Approve and allow
        </Button>
      </div>
    </>
  );
}
