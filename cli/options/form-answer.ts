// The answer to a form, from the command line.
import { quote, suggest } from '../../core/errors/problem.ts';
import { refuse } from '../../core/errors/refusal.ts';
import type { Form } from '../../core/tool/form.ts';
import type { JsonObject } from '../../core/values/json.ts';
import { blanksOf, type Blank, type Entry } from '../../core/view/fields/blank.ts';
import { answerOf } from '../../core/view/fields/entry.ts';
import { spellingOf } from '../../core/view/fields/spelling.ts';

/** From `NAME=VALUE` pairs, each read as its field's type. No default is filled in, since nobody would have seen it. */
export function answerFrom(form: Form, assignments: readonly string[]): JsonObject {
  // Nor does a default's spelling apply to what is given in its place.
  const blanks = blanksOf(form).map((blank) => ({ ...blank, spelling: spellingOf([]) }));
  const entries = new Map<Blank, Entry>();
  for (const assignment of assignments) {
    const [, name, text] = /^([^=]+)=(.*)$/s.exec(assignment) ?? [];
    if (name === undefined || text === undefined)
      refuse('bad_request', `${quote(assignment)} is not a field with its value.`, 'Write --field NAME=VALUE.');
    const blank = blanks.find((each) => each.name === name);
    if (blank === undefined)
      refuse(
        'bad_request',
        `The form has no field ${quote(name)}.`,
        suggest(name, Object.keys(form.properties), 'fields'),
      );
    const earlier = entries.get(blank);
    if (typeof earlier === 'string') refuse('bad_request', `${quote(name)} takes one value.`, 'Give it once.');
    entries.set(blank, blank.control === 'choices' ? [...(earlier ?? []), text].filter(Boolean) : text);
  }
  return answerOf([...entries]);
}
