import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { asText, isJsonObject, type Json } from '../../core/values/json.ts';
import { visibleLine } from '../../core/values/visible.ts';
import { choiceAt, defaultOf, labelsOf } from '../../core/view/words.ts';
import { Button } from '../parts/button.tsx';
import { Choice } from '../parts/field.tsx';
import type { ModeProps } from './form.tsx';

/** The whole option is passed on to later steps, so the page shows more than its label. */
function restOf(option: Json, label: string): string {
  if (!isJsonObject(option)) return asText(option) === label ? '' : asText(option);
  const rest = Object.entries(option).filter(([, value]) => asText(value) !== label);
  return rest.map(([name, value]) => `${name}: ${asText(value)}`).join(' · ');
}

export function Answer({ request, decide, isBusy, go }: ModeProps): VNode {
  const preselected = defaultOf(request);
  const [chosen, setChosen] = useState(preselected);
  const options = request.options ?? [];
  return (
    <>
      <fieldset aria-label="Options">
        {labelsOf(request).map((label, i) => (
          <Choice group="option" checked={i === chosen} onChecked={() => setChosen(i)}>
            {visibleLine(label)} {i === preselected && <span class="muted">(default)</span>}
            <small>{visibleLine(restOf(options[i] ?? null, label))}</small>
          </Choice>
        ))}
      </fieldset>
      <div class="pair">
        <Button onPress={() => go('reject')}>None of these…</Button>
        <Button
          guarded
          disabled={isBusy || chosen === -1}
          onPress={() => decide({ action: 'answer', choice: choiceAt(request, chosen) })}
        >
          Answer
        </Button>
      </div>
    </>
  );
}
