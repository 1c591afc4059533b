import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Form } from '../../core/tool/form.ts';
import { offerFor } from '../../core/view/offers.ts';
import { optionsOf } from '../../core/view/sections/request.ts';
import { choiceAt } from '../../core/view/words.ts';
import { Button } from '../parts/button.tsx';
import { Choice } from '../parts/field.tsx';
import { FillIn } from './fill-in.tsx';
import type { ModeProps } from './form.tsx';
import { Barred, RejectButton } from './offered.tsx';
import { Fields, Options, OptionText } from './options.tsx';

function Choose(props: ModeProps): VNode {
  const { request, decide, isBusy } = props;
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
        <RejectButton {...props} label="None of these…" />
        <Button
          guarded
          disabled={chosen === -1}
          isBusy={isBusy}
          onPress={() => decide({ action: 'answer', choice: choiceAt(request, chosen) })}
        >
          Answer
        </Button>
      </div>
    </>
  );
}

export function Answer(props: ModeProps): VNode {
  const { request, outlook } = props;
  const form = request.schema as Form | undefined;
  const offer = offerFor(outlook, 'answer');
  if (offer) {
    return (
      <>
        <p class="muted">{offer.leads_to.join(' ')}</p>
        {form ? <FillIn {...props} form={form} /> : <Choose {...props} />}
      </>
    );
  }
  return (
    <>
      {form ? <Fields label="To fill in" form={form} /> : <Options label="Options" options={optionsOf(request)} />}
      <Barred outlook={outlook} action="answer" />
      <div class="pair">
        <RejectButton {...props} />
      </div>
    </>
  );
}
