import { refuse } from '../../core/refusal.ts';
import type { RequestView } from '../../core/view/schema.ts';
import { act } from '../command.ts';
import { decide, decisionCommand, type DecideOptions } from '../decide.ts';
import { askPhrase } from '../follow/ask.ts';
import { prompts } from '../follow/prompts.ts';
import { hintFor } from '../hint.ts';
import { isInteractive, print } from '../output.ts';
import { requestLines } from '../render/request.ts';

interface Options extends DecideOptions {
  phrase?: string;
}

async function phraseFor(request: RequestView, options: Options): Promise<string | undefined> {
  if (options.phrase !== undefined || request.phrase === null || request.status !== 'open') return options.phrase;
  if (options.json || !isInteractive()) {
    const read = hintFor(options)('inbox', request.id);
    refuse('wrong_phrase', 'This request needs a typed phrase.', `Read it with "${read}", then pass --phrase.`);
  }
  print(requestLines(request));
  return askPhrase(request.phrase, prompts());
}

export const approve = decisionCommand('approve', {
  summary: 'Say yes to a plan or a step',
  examples: ['approve REQUEST', "approve REQUEST --phrase '86.40 USD'"],
})
  .option('--phrase <phrase>', 'what a tier-4 request asks you to type; asked for in a terminal')
  .action(
    act((options: Options, id: string) =>
      decide(options, id, async (request) => ({ action: 'approve', phrase: await phraseFor(request, options) })),
    ),
  );
