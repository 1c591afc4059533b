import type { Guard } from './guard.ts';

/** The simulator must catch each of these, and so must its test if it names one. */
export const SIMULATED: Record<string, Guard> = {
  claim: {
    without: 'a claimed call whose worker was lost is handed out again',
    file: 'core/task/execution/outcome.ts',
    cut: [
      "  const isRead = step.traits.effect === 'read';",
      "  if (step.state === 'applying') return void revision.move(step, 'cleared');\n$&",
    ],
    test: ['test/spine/crashes.test.ts', 'never repeats a call that the provider had committed'],
  },
  digest: {
    without: 'a decision with another digest is accepted',
    file: 'core/task/answers/decision.ts',
    cut: ['digest !== undefined && digest !== shown.digest', 'false'],
    test: ['test/spine/races.test.ts', 'goes stale on an edit'],
  },
  expiry: {
    without: 'a request never expires',
    file: 'core/task/advance.ts',
    cut: ['now >= (request.expiresAt ?? Infinity)', 'false'],
    test: ['test/spine/crashes.test.ts', 'a request that expired while no worker was up'],
  },
  reservation: {
    without: 'a waiting step holds no room in its limits',
    file: 'core/task/tallies.ts',
    cut: ['charge(reserved, RESERVED)', 'void 0'],
    test: ['test/policy/enforcement.test.ts', 'reserves before asking'],
  },
  cancel: {
    without: 'a cancel is answered, and stops nothing',
    file: 'core/task/ending/cancel.ts',
    cut: ["stop(revision, { reason: 'cancelled', ", 'if (false) $&'],
    test: ['test/spine/races.test.ts', 'holds an approved call until it is cancelled'],
  },
  authority: {
    without: 'whoever can see a request can decide it',
    file: 'core/task/answers/decision.ts',
    cut: ['refused = mayDecide(actor, task, request, action, policy) ?? ', 'refused = '],
    test: ['test/policy/enforcement.test.ts', 'refuses the requester on every route'],
  },
  'claim-owner': {
    without: "a worker that finds another's claim makes the call too",
    file: 'activities/effect.ts',
    cut: [
      'const { dispatch } = claim;',
      "$& if (steps.length === 0) steps.push(...outcome.task.steps.filter(({ state }) => state === 'applying'));",
    ],
  },
  'too-late': {
    without: 'a cancel is answered `cancelled` while a call is under way',
    file: 'core/task/ending/cancel.ts',
    cut: ['outcome = task.steps.some((step) => mayHaveEffect(task, step))', 'outcome = false'],
  },
  precondition: {
    without: 'a price that changed in the window goes unnoticed',
    file: 'core/task/execution/claim.ts',
    cut: ['differences(step, fresh)', '[]'],
  },
  'told-who': {
    without: 'a late decision is not told who came first',
    file: 'core/task/answers/decision.ts',
    cut: ['`${by} has already decided', '`Someone has already decided'],
  },
  unknown: {
    without: 'a call that threw counts as failed',
    file: 'core/task/execution/record.ts',
    cut: ["isRead ? 'failed' : 'unknown'", "'failed'"],
  },
  audit: {
    without: 'a claim leaves no audit record',
    file: 'ledger/run.ts',
    cut: [
      'events.map((event) => entryOf(',
      "events.filter(({ name }) => name !== 'call_claimed').map((event) => entryOf(",
    ],
  },
  sweep: {
    without: 'a task whose wake was lost is never due',
    file: 'ledger/run.ts',
    cut: ['hasMoved ? now : undefined', 'undefined'],
  },
  'undo-again': {
    without: 'an undo that a person says did not happen is sent again unasked',
    file: 'core/task/answers/actions.ts',
    cut: [
      "(revision, step) => settleAs(revision, step, 'failed', 'person')",
      `(revision, step) => {
        settleAs(revision, step, 'failed', 'person');
        const settled = revision.task.steps[step.index];
        if (settled?.state === 'undo_failed') queueUndo(revision, settled);
      }`,
    ],
  },
  'late-result': {
    without: 'a late result that contradicts a judgement is dropped',
    file: 'core/task/execution/record.ts',
    cut: ["if (response === 'ignore')", "if (response !== 'accept')"],
  },
  'asked-again': {
    without: "a call of tier 1 or 2 is asked for again although its set's approval covers it",
    file: 'core/task/execution/claim.ts',
    cut: ['!needsNobody && ', ''],
  },
  inheritance: {
    without: "a follow-up is asked for although its step's approval covers it",
    file: 'core/task/approval/gate.ts',
    cut: ['inherited && !step.mustAsk', 'false'],
  },
  'follow-up': {
    without: 'a follow-up that meets a limit is dropped',
    file: 'core/task/planning/build.ts',
    cut: ['doomed && !revision.task.follows', 'doomed'],
  },
  'batch-rules': {
    without: "one step's approver rule stands for a whole batch",
    file: 'core/task/approval/shown.ts',
    cut: ['orDefault(approvers)', 'approvers'],
  },
  twin: {
    without: 'a call whose twin is waiting gets no flag',
    file: 'core/task/tallies.ts',
    cut: ['isWaiting && verdict.tier >= 3', 'false'],
  },
  'new-plan': {
    without: 'a new plan runs with no review',
    file: 'core/task/planning/build.ts',
    cut: ['Boolean(authoring?.setback)', 'false'],
  },
  'cancel-step': {
    without: 'a cancel is answered `cancelled` for a step that has run',
    file: 'core/task/ending/cancel-answer.ts',
    cut: ['isMade(each) || ', ''],
  },
  'cancel-undo': {
    without: 'a cancel that asks for no rollback is answered `cancelled` while an undo can land',
    file: 'core/task/ending/cancel-answer.ts',
    cut: ['rollback === false && !isFreeOfUndos(task)', 'false'],
  },
  lacking: {
    without: 'a step fails on a worker that lacks its tool',
    file: 'core/task/execution/stall.ts',
    cut: [
      '  const askAt = since + ',
      "  const due = focusOf(task);\n  if (due?.state === 'pending') return void revision.move(due, 'failed', { message: detail });\n$&",
    ],
  },
  'false-restore': {
    without: 'a mark that is merely old is taken for a lost commit',
    file: 'core/task/stamps.ts',
    cut: ['!stamps.includes(stamp)', 'stamps.at(-1) !== stamp'],
  },
  'set-total': {
    without: "a set's payments are judged one by one, and not by their total",
    file: 'core/task/approval/verdicts.ts',
    cut: ['whole: step.whole,', ''],
  },
  'set-left-out': {
    without: 'an item that was left out runs with the others',
    file: 'core/task/sets/answers.ts',
    cut: ["stopCalls(revision, open, 'skipped',", "stopCalls(revision, [], 'skipped',"],
  },
  'set-unknown': {
    without: "a set goes on claiming calls while one item's outcome is unknown",
    file: 'core/task/sets/frontier.ts',
    cut: ['isUnsettled || task.request', 'task.request'],
  },
  'set-first': {
    without: "a set's first item does not go alone",
    file: 'core/task/sets/frontier.ts',
    cut: ['Math.min(most, 1 + Math.max(0, passed))', 'most'],
  },
  'accepted-absent': {
    without: 'an accepted call fails when the provider does not list it',
    file: 'core/task/execution/settle.ts',
    cut: [
      '  } else if (attempt.accepted) {',
      "  } else if (found.outcome === 'absent') {\n    settleAs(revision, step, 'failed', 'reconcile');\n$&",
    ],
  },
  'accepted-cancel': {
    without: 'a cancel is answered `cancelled` while the provider has the call',
    file: 'core/task/ending/cancel.ts',
    cut: [
      "  if (step.traits.effect === 'read') return false;",
      "  if (step.traits.effect === 'read' || step.attempts.at(-1)?.accepted) return false;",
    ],
  },
  'lock-order': {
    without: 'the last task to come for a lock is the first in line',
    file: 'ledger/tasks/locks.ts',
    cut: [".orderBy('seq')", ".orderBy('seq', 'desc')"],
  },
  'wait-time': {
    without: 'a wait ends before its time',
    file: 'core/task/waits/steps.ts',
    cut: ['revision.now < step.runsAt', '(name !== null && $&)'],
  },
};
