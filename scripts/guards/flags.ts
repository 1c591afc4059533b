import type { Guard } from './guard.ts';

/** What tells planted text from the user's own. */
export const FLAGS: Record<string, Required<Guard>> = {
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
