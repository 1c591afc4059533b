import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { optionsOf } from '../../core/view/sections/request.ts';
import { choiceAt } from '../../core/view/words.ts';
import { Button } from '../parts/button.tsx';
import { Choice } from '../parts/field.tsx';
import type { ModeProps } from './form.tsx';
import { OptionText } from './options.tsx';

export function Answer({ request, decide, isBusy, go }: ModeProps): VNode {
  const options = optionsOf(request);
  const [chosen, setChosen] = useState(options.findIndex(({ isDefault }) => isDefault));
  return (
    <>
      <fieldset aria-label="Options">
        {options.map((option, i) => (
          <Choice group="option" checked={i === chosen} onChecked={() => setChosen(i)}>
            <OptionText {...option} />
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
