import type { Client } from '../../client/client.ts';
import type { Decision } from '../../core/api/inputs.ts';
import type { RequestView } from '../../core/api/views.ts';
import { refuse } from '../../core/errors/refusal.ts';
import { askCode, askPhrase } from '../follow/ask.ts';
import { prompts } from '../follow/prompts.ts';
import { act } from '../options/command.ts';
import { decide, decisionCommand, type DecideOptions } from '../options/decision.ts';
import { hasTerms, termsOf, withTermOptions, type TermOptions } from '../options/grant-terms.ts';
import { isInteractive, print } from '../process/output.ts';
import { hintFor } from '../render/hint.ts';
import { requestLines } from '../render/request.ts';

interface Options extends DecideOptions, TermOptions {
  phrase?: string;
  code?: string;
  always?: boolean;
}

async function approval(request: RequestView, client: Client, options: Options): Promise<Decision> {
  const { phrase, code, always, onBehalfOf, json } = options;
  const grant = always ? await termsOf(client, request.items[0]?.tool ?? '', options) : undefined;
  const given: Decision = { action: 'approve', phrase, code, grant };
  if (request.status !== 'open') return given;
  const toType = phrase === undefined ? request.phrase : null;
  const lacksCode = request.reauth_required && code === undefined && onBehalfOf === undefined;
  if (json || !isInteractive()) {
    if (toType === null) return given;
    const read = hintFor(options)('inbox', request.id);
    refuse('wrong_phrase', 'This request needs a typed phrase.', `Read it with "${read}", then pass --phrase.`);
  }
  if (toType !== null) {
    print(requestLines(request));
    given.phrase = await askPhrase(toType, prompts());
  }
  if (lacksCode) given.code = await askCode(prompts());
  return given;
}

export const approve = withTermOptions(
  decisionCommand('approve', {
    summary: 'Say yes to a plan or a step',
    more: 'In a terminal, a phrase or a code that is needed and not given is asked for.',
    examples: [
      'approve REQUEST',
      "approve REQUEST --phrase '640.00 USD' --code 492817",
      "approve REQUEST --always --up-to '20.00 USD' --expires-in 7d",
    ],
  })
    .option('--phrase <phrase>', 'what a tier-4 request asks you to type')
    .option('--code <code>', 'a one-time code, where you must authenticate again')
    .option('--always', 'also make a grant for such calls, with a scope and an expiry'),
).action(
  act(async (options: Options, id: string) => {
    if (hasTerms(options) && !options.always) {
      refuse('bad_request', "A grant's scope and expiry go only with --always.", 'Add --always, or leave them out.');
    }
    return decide(options, id, (request, client) => approval(request, client, options));
  }),
);
