// The record of a request that is no longer open: who settled it, with what words, and what followed.
import type { RequestFields } from '../request.ts';
import { meaningOf } from '../words.ts';
import { factsOf } from './parts.ts';
import type { Section } from './types.ts';

type Closed = Pick<RequestFields, 'status' | 'decision' | 'votes'>;

const SAID: Record<string, string> = { approve: 'Approved', reject: 'Rejected', edit: 'Edited', answer: 'Answered' };

/** What became of it, in a word or two. */
export function outcomeWord({ status, decision }: Closed): string {
  if (status === 'expired') return 'Expired';
  return (decision && SAID[decision.action]) ?? (status === 'decided' ? 'Settled' : 'No longer open');
}

/** Such as `Approved by ann, bob`. */
export function describeOutcome(request: Closed): string {
  const { decision, votes } = request;
  const by = decision?.action === 'approve' && votes.length > 0 ? votes.join(', ') : decision?.by;
  return outcomeWord(request) + (by ? ` by ${by}` : '');
}

/** The answer itself, where that is more than a yes or a no. */
function saidIn(request: Closed & Pick<RequestFields, 'kind' | 'phase'>): string[] {
  if (!request.decision) return [];
  const { action, answer } = request.decision;
  return [...(SAID[action] ? [] : [meaningOf(action, request)]), ...(answer === undefined ? [] : [answer])];
}

/** The answer and the reason, in one line. */
export function saidWith(request: Closed & Pick<RequestFields, 'kind' | 'phase'>): string {
  return [...saidIn(request), request.decision?.reason].filter(Boolean).join('. ');
}

function whyUndecided({ status, decision, kind }: RequestFields): string | null {
  if (decision) return null;
  if (status === 'expired') return 'Nobody decided in time, so it did not go ahead.';
  return kind === 'unknown_outcome'
    ? 'More has become known about the call, so this no longer needs an answer.'
    : 'The step changed or the task was stopped, so this can no longer be decided.';
}

export function outcomeOf(request: RequestFields): Extract<Section, { kind: 'outcome' }> {
  const { decision, votes, followed = [] } = request;
  const action = decision?.action;
  const facts = factsOf([
    ['Why', whyUndecided(request)],
    ['Answer', saidIn(request)],
    ['Reason', decision?.reason ?? null],
    ['Approved before that by', action === 'approve' ? null : votes.join(', ')],
    ['Recorded', decision && { at: decision.at, text: `via ${decision.via}` }],
    ['What followed', followed],
  ]);
  return { kind: 'outcome', title: describeOutcome(request), facts };
}
