import type { Client } from '../../client/client.ts';
import type { RequestView } from '../../core/api/requests.ts';
import { refuse } from '../../core/errors/refusal.ts';
import type { Form } from '../../core/tool/form.ts';
import type { Json, JsonObject } from '../../core/values/json.ts';
import { describeForm } from '../../core/view/form.ts';
import { choiceAt, labelsOf } from '../../core/view/words.ts';
import { askForm } from '../follow/ask-form.ts';
import { prompts } from '../follow/prompts.ts';
import { decide, offerAt, type DecideOptions } from '../options/decision.ts';
import { answerFrom } from '../options/form-answer.ts';
import { objectOption } from '../options/patch.ts';
import { isInteractive, print } from '../process/output.ts';
import { requestLines } from '../render/request.ts';

interface Options extends DecideOptions {
  option?: number;
  field?: string[];
  answer?: string;
}

function choiceOf(request: RequestView, label: string | undefined, number: number | undefined): Json {
  const { options } = request;
  // The server says what is wrong with a label that fits nothing, or with a request of another kind.
  if (options === null) return label ?? null;
  if (number !== undefined) {
    if (number > options.length) refuse('bad_request', `There is no option ${number}.`, `Give 1 to ${options.length}.`);
    return choiceAt(request, number - 1);
  }
  const labels = labelsOf(request);
  const [only, ...others] = [...labels.keys()].filter((i) => labels[i] === label);
  if (others.length > 0) refuse('bad_request', 'Several options have that label.', 'Choose one with --option NUMBER.');
  return only === undefined ? (label ?? null) : choiceAt(request, only);
}

async function filledIn(request: RequestView, form: Form, client: Client, options: Options): Promise<JsonObject> {
  if (options.answer !== undefined) return objectOption('--answer', options.answer);
  if (options.field !== undefined) return answerFrom(form, options.field);
  if (!(await offerAt(client, request, 'answer', options))) return {};
  if (options.json || !isInteractive()) {
    const fields = describeForm(form).join('; ');
    refuse('bad_request', 'This question is a form.', `Give --field NAME=VALUE for each of its fields: ${fields}`);
  }
  print(requestLines(request));
  return askForm(form, prompts());
}

export async function answer(options: Options, id: string, label: string | undefined): Promise<number> {
  const choices = [label, options.option].filter((given) => given !== undefined).length;
  return decide(options, id, async (request, client) => {
    if (request.schema) {
      if (choices > 0)
        refuse(
          'bad_request',
          'This question is a form, and has no options.',
          'Give --field NAME=VALUE for each field.',
        );
      return { action: 'answer', answer: await filledIn(request, request.schema as Form, client, options) };
    }
    if (choices !== 1 || (options.field ?? options.answer) !== undefined)
      refuse('bad_request', 'Give exactly one choice.', "Write the option's label, or --option NUMBER.");
    return { action: 'answer', choice: choiceOf(request, label, options.option) };
  });
}
