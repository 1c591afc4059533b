import type { Client } from '../../client/client.ts';
import type { Decision } from '../../core/api/inputs.ts';
import type { RequestView } from '../../core/api/requests.ts';
import type { TaskView } from '../../core/api/views.ts';
import { BelayerError, refuse } from '../../core/errors/refusal.ts';
import { askCode, askPhrase } from '../follow/ask.ts';
import { prompts } from '../follow/prompts.ts';
import { decide, offerAt, settle, withRequest, type DecideOptions } from '../options/decision.ts';
import { hasTerms, termsOf, type TermOptions } from '../options/grant-terms.ts';
import { leavesOut, type LeaveOutOptions } from '../options/item-keys.ts';
import { requestForTheRest } from '../options/leave-out.ts';
import { isInteractive, print } from '../process/output.ts';
import { hintFor } from '../render/hint.ts';
import { para } from '../render/layout.ts';
import { sequelOf } from '../render/offers.ts';
import { requestLines } from '../render/request.ts';

interface Options extends DecideOptions, TermOptions, LeaveOutOptions {
  phrase?: string;
  code?: string;
  always?: boolean;
}

async function approval(request: RequestView, client: Client, options: Options): Promise<Decision> {
  const { phrase, code, always, onBehalfOf, json } = options;
  const grant = always ? await termsOf(client, request.items[0]?.tool ?? '', options) : undefined;
  const given: Decision = { action: 'approve', phrase, code, grant };
  if (request.status === 'open' && request.set?.must_leave_out) {
    const remedy = `To approve the rest: ${hintFor(options)('approve', request.id, ['--leave-out-unrunnable'])}`;
    refuse('invalid_decision', 'More items cannot run than the set allows to fail.', remedy);
  }
  const offer = await offerAt(client, request, 'approve', options);
  if (!offer) return given;
  const toType = phrase === undefined ? request.phrase : null;
  const lacksCode = request.reauth_required && code === undefined && onBehalfOf === undefined;
  if (json || !isInteractive()) {
    if (toType === null) return given;
    const read = hintFor(options)('inbox', request.id);
    refuse('wrong_phrase', 'This request needs a typed phrase.', `Read it with "${read}", then pass --phrase.`);
  }
  if (toType !== null) {
    print([...requestLines(request), para(sequelOf(offer))]);
    given.phrase = await askPhrase(toType, prompts());
  }
  if (lacksCode) given.code = await askCode(prompts());
  return given;
}

async function approveTheRest(shown: RequestView, client: Client, options: Options): Promise<TaskView> {
  const rest = await requestForTheRest(client, shown, options);
  try {
    return await settle(client, { ...options, digest: rest.digest }, rest, () => approval(rest, client, options));
  } catch (error) {
    if (!(error instanceof BelayerError) || rest.id === shown.id || error.code === 'unavailable') throw error;
    // The id that the person holds is of no use any more.
    const now = `The items stay left out. The rest is the request ${rest.id}: ${rest.summary}.`;
    throw new BelayerError({ ...error.refusal, remedy: `${now} ${error.refusal.remedy}` });
  }
}

export async function approve(options: Options, id: string): Promise<number> {
  if (hasTerms(options) && !options.always) {
    refuse('bad_request', "A grant's scope and expiry go only with --always.", 'Add --always, or leave them out.');
  }
  // Only a worker can review the rest.
  if (leavesOut(options))
    return withRequest(options, id, (shown, client) => approveTheRest(shown, client, options), true);
  return decide(options, id, (request, client) => approval(request, client, options));
}
