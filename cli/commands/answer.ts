import type { RequestView } from '../../core/api/views.ts';
import { refuse } from '../../core/errors/refusal.ts';
import type { Json } from '../../core/values/json.ts';
import { choiceAt, labelsOf } from '../../core/view/words.ts';
import { act, wholeNumber } from '../options/command.ts';
import { decide, decisionCommand, type DecideOptions } from '../options/decision.ts';

interface Options extends DecideOptions {
  option?: number;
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

export const answer = decisionCommand('answer', {
  summary: 'Choose one of the options of a question',
  examples: ["answer REQUEST 'Trattoria Roma'", 'answer REQUEST --option 2'],
})
  .argument('[choice]', "the option's label")
  .option('--option <number>', 'its number instead, from 1', wholeNumber(1))
  .action(
    act(async (options: Options, id: string, label: string | undefined) => {
      if ((label === undefined) === (options.option === undefined)) {
        refuse('bad_request', 'Give exactly one choice.', "Write the option's label, or --option NUMBER.");
      }
      return decide(options, id, (request) => ({ action: 'answer', choice: choiceOf(request, label, options.option) }));
    }),
  );
