// A form, field by field.
import type { Form } from '../../core/tool/form.ts';
import type { JsonObject } from '../../core/values/json.ts';
import { blanksOf, type Blank, type Entry } from '../../core/view/fields/blank.ts';
import { answerOf, entryIn, faultIn } from '../../core/view/fields/entry.ts';
import { Unanswered } from '../process/exit.ts';
import { askField, recalled, remember } from './ask-field.ts';
import type { Prompts, Typed } from './prompts.ts';

const PREFIX = 'form/';

/** Each field starts from what is in `typed`, or else from its default. Nothing is sent before a last yes. */
export async function askForm(form: Form, ask: Prompts, typed: Typed = new Map()): Promise<JsonObject> {
  const blanks = blanksOf(form);
  const entryOf = (blank: Blank): Entry => entryIn(recalled(typed, PREFIX), blank);
  for (;;) {
    for (const blank of blanks)
      remember(
        typed,
        PREFIX + blank.name,
        await askField(blank, entryOf(blank), ask, (entry) => faultIn(blank, entry)),
      );
    const next = await ask.choose('Send this answer?', [
      { label: 'Go through it again', value: 'change' },
      { label: 'Send it', value: 'send' },
      { label: 'Decide later, and discard it', value: 'later' },
    ]);
    if (next === 'later') throw new Unanswered();
    if (next === 'send') return answerOf(blanks.map((blank) => [blank, entryOf(blank)]));
  }
}
