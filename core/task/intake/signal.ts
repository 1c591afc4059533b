// Reads a raw Temporal signal. What it says of a bad one shows in Temporal, so it never quotes the payload.
import { z } from 'zod';
import { signalActor, type Actor } from '../../actor.ts';
import { decisionSchema, eventSchema } from '../../api/inputs.ts';
import { check } from '../../errors/problem.ts';
import { refusal, type Refusal } from '../../errors/refusal.ts';
import { isTooDeep, refusalOfPayload } from '../../plan/bounds.ts';
import { TEMPORAL_CANCEL, UNREADABLE, type RawSignal } from '../../protocol.ts';
import { userIdSchema } from '../../values/ids.ts';
import { isObject, toJson } from '../../values/json.ts';
import type { CancelCommand, DecideCommand, EventCommand } from '../commands.ts';

const cancelSchema = z.object({ by: userIdSchema.optional(), rollback: z.boolean().optional() });
const eventSignalSchema = z.object({
  by: userIdSchema.optional(),
  name: eventSchema.shape.name,
  data: eventSchema.shape.data,
  id: eventSchema.shape.id,
});
const addressSchema = z.object({ by: userIdSchema, request: z.string().max(128) });

const SHAPES: Record<string, string> = {
  approve: '{"request": "…", "by": "your-name"}',
  reject: '{"request": "…", "by": "your-name", "reason": "…"}',
  decide: '{"request": "…", "by": "your-name", "action": "…"}',
  event: '{"name": "…", "by": "your-name", "data": {}}',
  cancel: '{"by": "your-name", "rollback": false}',
};

interface Heard {
  /** One of the known names, or `unknown`. */
  name: string;
  actor: Actor;
  content: DecideCommand | CancelCommand | EventCommand | Refusal;
}

export function readSignal({ name, payload }: RawSignal): Heard {
  if (name === TEMPORAL_CANCEL)
    return { name: 'cancel', actor: signalActor(), content: { type: 'cancel', rollback: true } };
  if (!Object.hasOwn(SHAPES, name)) {
    const content = refusal(
      'bad_request',
      'There is no signal of that name.',
      `Use ${Object.keys(SHAPES).join(', ')}.`,
    );
    return { name: 'unknown', actor: signalActor(), content };
  }
  const bad = (message: string): Heard => ({
    name,
    actor: signalActor(),
    content: refusal('bad_request', message, `Send ${SHAPES[name]}.`),
  });
  const given = name === 'cancel' && payload === undefined ? {} : payload;
  const refused = refusalOfPayload(given);
  if (refused) return { name, actor: signalActor(), content: refused };
  if (given === UNREADABLE)
    return bad("The input is not JSON, is too long, or needs a codec that Belayer's config lacks.");
  if (!isObject(given) || isTooDeep(given)) return bad('The input is not a JSON object.');
  const body = toJson(name === 'approve' || name === 'reject' ? { ...given, action: name } : given);
  const wrong = (problems: { path: string }[]): Heard =>
    bad(`Missing or wrong: ${[...new Set(problems.map(({ path }) => path.split('.')[0]))].join(', ')}.`);

  if (name === 'cancel') {
    const checked = check(cancelSchema, body);
    if (!checked.ok) return wrong(checked.problems);
    return {
      name,
      actor: signalActor(checked.value.by),
      content: { type: 'cancel', rollback: checked.value.rollback },
    };
  }
  if (name === 'event') {
    const checked = check(eventSignalSchema, body);
    if (!checked.ok) return wrong(checked.problems);
    const { by, ...event } = checked.value;
    return { name, actor: signalActor(by), content: { type: 'event', ...event } };
  }
  const [address, decision] = [check(addressSchema, body), check(decisionSchema, body)];
  if (!address.ok || !decision.ok) return wrong([address, decision].flatMap((each) => (each.ok ? [] : each.problems)));
  if (decision.value.grant) return bad('A signal cannot make a grant.');
  const { by, request } = address.value;
  return { name, actor: signalActor(by), content: { type: 'decide', request, decision: decision.value } };
}
