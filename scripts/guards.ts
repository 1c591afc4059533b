// The guards that `npm run mutate` removes.

export interface Guard {
  /** What goes wrong without it. */
  without: string;
  file: string;
  /** Text that occurs once in the file, and what replaces it. */
  cut: [string, string];
  /** The test that should catch it: its file, and words from its name. */
  test?: [string, string];
}

/** The simulator must catch each of these, and so must its test if it names one. */
const SIMULATED: Record<string, Guard> = {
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
    without: 'an approved call is asked for again because it has gained a flag',
    file: 'core/task/execution/claim.ts',
    cut: ['verdict.tier > was.verdict.tier ||', '$& verdict.flags.length > was.verdict.flags.length ||'],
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
    file: 'core/task/ending/cancel.ts',
    cut: ['isMade(each) || ', ''],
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

/** The simulator has no lost commits, parents, activity tools, erasure or untrusted text. Only a test can catch these. */
const UNSIMULATED: Record<string, Required<Guard>> = {
  'restore-noticed': {
    without: 'a state that Temporal saw and the ledger has lost goes unnoticed',
    file: 'core/task/restore/compare.ts',
    cut: ['if (lost.length > 0) {', 'if (false) {'],
    test: ['test/production/restore.test.ts', 'is noticed from a live run'],
  },
  'restore-breaker': {
    without: "a restore that one task shows holds no other task's calls",
    file: 'core/task/restore/compare.ts',
    cut: ['if (isNews) revision.emit(', 'if (false) revision.emit('],
    test: ['test/production/restore.test.ts', 'is noticed from closed runs'],
  },
  'restore-declared': {
    without: 'a declared restore puts nothing in doubt',
    file: 'core/task/restore/compare.ts',
    cut: ['if (isUncompared && (', 'if (false && ('],
    test: ['test/production/restore.test.ts', 'can be declared'],
  },
  'restore-call': {
    without: 'a call that a restore may have lost is made again',
    file: 'core/task/focus.ts',
    cut: ["phase === 'apply' ? mayHaveRun :", "phase === 'apply' ? false :"],
    test: ['test/losses/sets.test.ts', 'to the middle of a set'],
  },
  'restore-undo': {
    without: 'an undo that a restore may have lost is made again',
    file: 'core/task/focus.ts',
    cut: ['placeOf(step) >= doubt.undosFrom || isOwnRollback', 'false'],
    test: ['test/losses/sets.test.ts', 'to the middle of a rollback'],
  },
  'restore-cancel': {
    without: 'a task whose cancel the ledger has lost goes on',
    file: 'core/task/restore/compare.ts',
    cut: ['!lost.some(({ isStopped }) => isStopped)', 'true'],
    test: ['test/losses/wakes.test.ts', 'makes no call that was cancelled'],
  },
  'restore-retry': {
    without: 'a retry that the ledger has lost is reported as failed',
    file: 'core/task/restore/doubt.ts',
    cut: ['last && mayHaveBeenRetried(task, last)', 'false'],
    test: ['test/losses/retries.test.ts', 'may have been retried'],
  },
  'mark-signed': {
    without: "a stranger's signal can pass for a restore",
    file: 'core/task/restore/marks.ts',
    cut: ['writeMark(keyed, id, mark) === whole', 'true'],
    test: ['test/production/restore.test.ts', 'cannot be feigned'],
  },
  'parent-gone': {
    without: "a call goes out although the task's parent workflow has gone",
    file: 'activities/due.ts',
    cut: ["standing === 'unwanted' && sync(context)", 'false'],
    test: ['test/team/parent.test.ts', 'an approved call waits'],
  },
  'parent-unheard': {
    without: 'a call goes out although Temporal has not said whether its parent wants it',
    file: 'activities/due.ts',
    cut: ["if (standing === 'unheard')", 'if (false)'],
    test: ['test/team/parent.test.ts', 'an approved call waits'],
  },
  'parent-cancelling': {
    without: 'a call goes out while its parent has yet to act on a cancel',
    file: 'activities/due.ts',
    cut: ["if (standing === 'cancelling')", 'if (false)'],
    test: ['test/team/run-task.test.ts', 'has yet to see holds an approved call'],
  },
  'parent-set': {
    without: 'a set goes on after its parent has gone',
    file: 'activities/wakes.ts',
    cut: ['heedParent(handed.task)', "Promise.resolve('awaited')"],
    test: ['test/team/run-task.test.ts', 'stops a set in mid-run'],
  },
  'parent-set-cancelling': {
    without: 'a set goes on while its parent has yet to act on a cancel',
    file: 'activities/wakes.ts',
    cut: ["standing !== 'cancelling' && ", ''],
    test: ['test/team/run-task.test.ts', 'holds a set that is already running'],
  },
  'parent-owner': {
    without: 'another workflow can join a task, and read its results',
    file: 'core/task/intake/assign.ts',
    cut: ['parent?.workflow, ', ''],
    test: ['test/team/run-task.test.ts', 'is the only one that can read the results'],
  },
  'activity-once': {
    without: "Temporal retries a team's activity by itself",
    file: 'plugins/tools/temporal/execution.ts',
    cut: ['maximumAttempts: 1', 'maximumAttempts: 2'],
    test: ['test/team/activity-tool.test.ts', 'is unknown after any other failure'],
  },
  'activity-unknown': {
    without: 'an activity that threw or timed out counts as failed',
    file: 'plugins/tools/temporal/execution.ts',
    cut: ["{ outcome: 'unknown', message: `The activity", "{ outcome: 'failed', message: `The activity"],
    test: ['test/team/activity-tool.test.ts', 'is unknown at its time limit'],
  },
  'activity-gone': {
    without: 'an activity whose record is gone counts as failed',
    file: 'plugins/tools/temporal/execution.ts',
    cut: ["{ outcome: 'unknown', message }", "{ outcome: 'failed', message }"],
    test: ['test/team/activity-tool.test.ts', 'once its record is gone'],
  },
  'erase-large': {
    without: "a large value outlasts its task's erasure",
    file: 'ledger/tasks/erase.ts',
    cut: ['await deleteChunks(db, id);', ''],
    test: ['test/ledger/large-erased.test.ts', 'is erased with its task'],
  },
  'erase-requests': {
    without: 'a request keeps its parameters through erasure',
    file: 'ledger/tasks/erase.ts',
    cut: ['erasedRequest(before, request, keepsHistory)', 'request'],
    test: ['test/ledger/history.test.ts', 'details go with the undo period'],
  },
  'erase-masks': {
    without: 'the history keeps a secret that only a result showed',
    file: 'core/task/ending/erase.ts',
    cut: ['maskText(text, secrets)', 'text'],
    test: ['test/ledger/history.test.ts', 'a line does not keep a value'],
  },
  'erase-history': {
    without: 'the history is kept past its period',
    file: 'ledger/tasks/erase.ts',
    cut: ['hasHistory && now < before.endedAt + (await historyPeriod(ledger, db))', 'hasHistory'],
    test: ['test/ledger/history.test.ts', 'details go with the undo period'],
  },
  'erase-words': {
    without: 'an erased task is still found by its words',
    file: 'ledger/tasks/erase.ts',
    cut: ['await deleteWords(db, id)', 'void 0'],
    test: ['test/ledger/history.test.ts', 'details go with the undo period'],
  },
  'instruction-agent': {
    without: 'an agent can say what its user asked for',
    file: 'core/task/intake/assign.ts',
    cut: ['if (isModel) {', 'if (false) {'],
    test: ['test/flags/instruction.test.ts', 'is refused from'],
  },
  'instruction-temporal': {
    without: 'a Temporal that is not trusted can say what a user asked for',
    file: 'core/task/intake/assign.ts',
    cut: ['!actor.verified && !trustsTemporal', 'false'],
    test: ['test/flags/instruction.test.ts', 'is refused from'],
  },
  'instruction-goal': {
    without: "a service's goal vouches for what it names",
    file: 'core/task/intake/assign.ts',
    cut: ['isPerson && source', 'source'],
    test: ['test/flags/instruction.test.ts', 'is the goal only of a person'],
  },
  'read-host': {
    without: 'a read goes unasked to a host that an outsider chose',
    file: 'core/policy/verdict.ts',
    cut: ['if (flags.some(isAboutHost))', 'if (false)'],
    test: ['test/flags/reads.test.ts', 'after a planted page'],
  },
  'read-data': {
    without: 'a read whose link carries an earlier result asks nobody',
    file: 'core/policy/tracing/trace.ts',
    cut: ["else if (suspect.kind !== 'data') this.sought", 'else this.sought'],
    test: ['test/flags/reads.test.ts', 'carries a part of an earlier result'],
  },
  'grant-host': {
    without: 'a grant covers a flagged read without naming its host',
    file: 'core/policy/grants.ts',
    cut: ['namesHosts(scope.data, call)', 'true'],
    test: ['test/flags/reads.test.ts', 'only by naming the host'],
  },
  'rule-host': {
    without: 'a rule covers a flagged read without naming its host',
    file: 'core/policy/verdict.ts',
    cut: ['namesHosts(match, call)', 'true'],
    test: ['test/flags/reads.test.ts', 'only by naming the host'],
  },
  'untrusted-value': {
    without: "a write with an outsider's value needs no person",
    file: 'core/policy/verdict.ts',
    cut: ['ownTier === 2 && flags.some', 'false && flags.some'],
    test: ['test/flags/values.test.ts', 'as a thing to delete'],
  },
  'flag-uncovered': {
    without: 'a rule or a grant stands in for a person on a flagged call',
    file: 'core/policy/verdict.ts',
    cut: ['flags.every(isAboutHost) && ', ''],
    test: ['test/flags/values.test.ts', 'needs a person, whatever a rule says'],
  },
  'after-untrusted': {
    without: '`after_untrusted: ask` lets a write go unasked',
    file: 'core/policy/verdict.ts',
    cut: ['if (state.isAfterUntrusted) {', 'if (false) {'],
    test: ['test/flags/reads.test.ts', 'confirm every change of that session'],
  },
  'after-untrusted-cover': {
    without: 'a rule or a grant gets round `after_untrusted: ask`',
    file: 'core/policy/verdict.ts',
    cut: [' && !state.isAfterUntrusted', ''],
    test: ['test/flags/reads.test.ts', 'confirm every change of that session'],
  },
  'quote-masked': {
    without: 'a flag quotes the secrets of the output that it cites',
    file: 'ledger/policy/session-outputs.ts',
    cut: ['maySee ? hide(output) : null', 'maySee ? output : null'],
    test: ['test/flags/values.test.ts', 'is quoted with no secret'],
  },
  'quote-own-secrets': {
    without: "a flag quotes a part of the call's own secret",
    file: 'core/policy/tracing/origins.ts',
    cut: ['text.around(place, hide, longest)', 'text.around(place, (words) => words, longest)'],
    test: ['test/flags/values.test.ts', 'secrets masked before the cut'],
  },
  'quote-stranger': {
    without: "a flag quotes one service's results to another",
    file: 'ledger/policy/session-outputs.ts',
    cut: ['task.requestedBy === task.user || task.requestedBy === owner?.requested_by', 'true'],
    test: ['test/flags/values.test.ts', 'is quoted with no secret'],
  },
};

export const GUARDS: Record<string, Guard> = { ...SIMULATED, ...UNSIMULATED };

export const isSimulated = (name: string): boolean => Object.hasOwn(SIMULATED, name);
