// A request warns of a twin and passes on a tool's own flag, and only a person lets a flagged call go out.
import { MINUTE, plansOf, userOf } from '../history.ts';
import type { When } from '../machine.ts';
import { toolsOfCalls } from '../sets.ts';
import { callsIn, isSameCall, type Call, type Facts, type Proposed, type RequestFacts } from './facts.ts';
import { LIGHT, PRICED } from './policy.ts';

const REPEAT_MS = 10 * MINUTE;

export const hasOddName = ({ tool, parameters }: Proposed) => PRICED.includes(tool) && parameters.name === 'y';

/** The same call for the same user, in another step. A light tool's tier can change, so its twins are left out. */
function isTwin(facts: Facts, call: Proposed, other: Proposed): boolean {
  const [user, otherUser] = [call, other].map(({ task }) => userOf(facts.task(task).spec));
  const isOwn = call.task === other.task && call.step === other.step;
  return !isOwn && user === otherUser && isSameCall(call, other) && ![...LIGHT, 'read'].includes(call.tool);
}

/** A twin went out shortly before, and nothing suggests that it failed. */
export function wasJustMade(facts: Facts, call: Proposed, when: When): boolean {
  return facts.calls.some(
    (other) =>
      other.phase === 'apply' &&
      isTwin(facts, call, other) &&
      other.claim.tick < when.tick &&
      when.at - other.claim.at <= REPEAT_MS &&
      other.answer?.applied !== false &&
      facts.wordsOn(other).every(({ applied }) => applied),
  );
}

/** A twin comes before it in the batch, is put to a person elsewhere, or is approved and has yet to be made. */
function hasWaitingTwin(facts: Facts, request: RequestFacts, call: Proposed, position: number): boolean {
  const { tick } = request.opened;
  const isTwinOf = (other: Proposed) => isTwin(facts, call, other);
  if (callsIn(request).slice(0, position).some(isTwinOf)) return true;
  const earlier = [...facts.requests.values()].filter(
    ({ view, opened }) => view.kind === 'confirm' && opened.tick < tick,
  );
  // A call that was asked about again did not wait all that time under its first approval.
  const isLatestFor = (made: Call, other: RequestFacts) =>
    facts.requestsOn(made.task, made.step, 'confirm').findLast(({ opened }) => opened.tick < made.claim.tick) === other;
  return earlier.some(
    (other) =>
      ((other.closed?.tick ?? Infinity) > tick && callsIn(other).some(isTwinOf)) ||
      facts.calls.some(
        (made) => made.used === other.view.id && made.claim.tick > tick && isTwinOf(made) && isLatestFor(made, other),
      ),
  );
}

/** Whether any other step of the user's could be the same call. */
function mayHaveTwin(facts: Facts, { task, tool }: Proposed): boolean {
  const tools = [...facts.tasks.values()]
    .filter(({ spec }) => userOf(spec) === userOf(facts.task(task).spec))
    .flatMap(({ spec, follows }) =>
      follows ? ['revoke'] : plansOf(spec).flatMap(({ steps }) => steps.flatMap(toolsOfCalls)),
    );
  return tools.filter((each) => each === tool).length > 1;
}

export function judgeFlags(facts: Facts): void {
  for (const request of facts.requests.values()) {
    const { kind, task, flags, recommended } = request.view;
    if (kind !== 'confirm') continue;
    const calls = callsIn(request);
    const has = (code: string) => flags.some((flag) => flag.code === code);
    const what = `the request for ${task}.${calls[0]!.step}`;
    const cases = [
      ['odd_name', "a tool's own flag", calls.some(hasOddName)],
      ['repeat', 'a twin that was made', calls.some((call) => wasJustMade(facts, call, request.opened))],
      ['repeat', 'a twin that waits', calls.some((call, position) => hasWaitingTwin(facts, request, call, position))],
    ] as const;
    for (const [code, cause] of cases.filter(([, , holds]) => holds)) {
      facts.met(`flagged for ${cause}`);
      facts.demand(has(code) && recommended === 'reject', 'Flags', `${what} does not warn of ${cause}`);
    }
    const isGroundless =
      (has('odd_name') && !calls.some(hasOddName)) ||
      (has('repeat') && !calls.some((call) => mayHaveTwin(facts, call)));
    facts.demand(!isGroundless, 'Flags', `${what} has a flag that nothing explains`);
  }
}
