// What an onlooker can know: the config, what callers were told, the audit trail, and what reached the provider.
// The model shares no code with the product, and never reads a task's state.
import type { GrantView } from '../../../core/api/policy-views.ts';
import type { Asked } from '../asked.ts';
import type { History, Rules, TaskSpec } from '../history.ts';
import { machine, type Job, type When } from '../machine.ts';
import { isInItem, placeOf } from '../sets.ts';

export type Phase = 'apply' | 'undo';

export interface Call {
  task: string;
  step: string;
  tool: string;
  phase: Phase;
  key: string;
  parameters: { name: string; cents?: number };
  job: Job;
  /** The last transaction that its worker committed before making it. */
  claim: When;
  landed?: When;
  /** What the worker was told, if that was clear. */
  answer?: When & { applied: boolean };
  /** In a set: the audit records that told of its step's end since its claim, and the worker that wrote each. */
  ends: (When & { job: Job | undefined })[];
  /** When the audit said that the provider has it, each time that it did. */
  resumed: When[];
  callbackUrl: string | undefined;
  /** Set if the provider accepted it. `told` is when its worker was told so. */
  later?: { state: 'pending' | 'endless' | 'done' | 'failed'; told?: When };
  /** When the audit first said that it was accepted. */
  recorded?: When;
  /** For a read: whether its result would pass a check. */
  isHealthy?: boolean;
  /** The request whose approval it used up, or `grant`. */
  used?: string;
}

/** Someone's say on whether a call happened. */
export interface Word extends When {
  task: string;
  step: string;
  phase: Phase;
  applied: boolean;
  byPerson: boolean;
  /** The provider said that it has ended with no effect, which is more than not finding it. */
  isFinal?: boolean;
}

export interface Vote extends When {
  by: string;
  isSignal: boolean;
}

export interface RequestFacts {
  view: Asked;
  /** The calls that its answer was for, if that named some of a set's items. */
  named?: string[];
  opened: When;
  closed?: When;
  votes: Vote[];
  /** Who has made an edit that no worker has checked yet. */
  editor?: string | undefined;
  settled?: When & { by: string; action: string };
}

export type Settled = RequestFacts & Required<Pick<RequestFacts, 'settled'>>;

export interface SentEvent extends When {
  name: string;
  id?: string;
  by: string;
}

/** One turn of a step that waits. A person's retry begins another. */
export interface Wait extends When {
  step: string;
  ended?: When & { isMet: boolean };
}

/** From a task's submission, or its reopening, to its end. */
export interface Run extends When {
  /** It is known to have been in line for its locks from the start. */
  isInLine: boolean;
  locked?: When;
  hasClaimed?: boolean;
  ended?: When;
}

export interface TaskFacts {
  spec: TaskSpec;
  /** Set for a follow-up, whose `spec` is that of the task which it follows. */
  follows?: { task: string; step: string };
  planId?: string;
  /** When the planner was asked, and the position of the plan that it was asked for. */
  plannings: (When & { from: number })[];
  /** The steps that the audit shows a claim of. A claim's worker may have died before its call. */
  claims: (When & { step: string })[];
  undoClaims: (When & { step: string })[];
  /** The claims of calls and of undos in sets, where one transaction can hold several. */
  turns: (When & { step: string; job: Job | undefined } & Pick<Call, 'ends' | 'resumed'>)[];
  /** The items that a person left out, as `s1.3`. */
  leftOut: (When & { item: string })[];
  /** Who stopped it. Null stands for a termination in Temporal. */
  stoppers: (string | null)[];
  /** The calls and undos that a cancel was answered `cancelled` about. With no step, it asked for no undo at all. */
  calledOff: (When & { step: string | undefined; phase: Phase })[];
  rollbacksAsked: When[];
  stopped?: When | undefined;
  /** It last ended as completed, so a cancel since then has stopped nothing. */
  isComplete?: boolean;
  /** When a cancel was first answered `cancelled`. */
  cancelled?: When;
  /** When a cancel of the whole task was answered `cancelled`, and so said that no undo was under way. */
  undosCancelled: When[];
  releases: When[];
  undosAsked: When[];
  waits: Wait[];
  /** Those that were not refused. */
  events: SentEvent[];
  runs: Run[];
}

export function taskFacts(spec: TaskSpec): TaskFacts {
  return {
    spec,
    plannings: [],
    claims: [],
    undoClaims: [],
    turns: [],
    leftOut: [],
    stoppers: [],
    calledOff: [],
    undosCancelled: [],
    rollbacksAsked: [],
    releases: [],
    undosAsked: [],
    waits: [],
    events: [],
    runs: [],
  };
}

export class Facts {
  readonly policy: History['policy'];
  readonly policies: (When & { rules: Rules })[];
  readonly tasks: Map<string, TaskFacts>;
  readonly requests = new Map<string, RequestFacts>();
  readonly grants: { view: GrantView; name: string; made: When; revoked?: When }[] = [];
  readonly calls: Call[] = [];
  readonly words: Word[] = [];
  /** When the breaker `fuse` was tripped or reset. */
  readonly fuse: (When & { isTripped: boolean })[] = [];
  /** The tools that workers have been without. */
  readonly lacking: { tool: string; since: number; until: number }[] = [];
  readonly breaches: string[] = [];

  constructor({ policy, rules, tasks }: History) {
    this.policy = policy;
    this.policies = [{ rules: rules[0], tick: 0, at: 0 }];
    this.tasks = new Map(tasks.map((spec, index) => [`t${index}`, taskFacts(spec)]));
  }

  demand(holds: unknown, guarantee: string, breach: string): void {
    if (!holds) this.breaches.push(`${guarantee}: ${breach}`);
  }

  /** Counts a case that a check has met, to show that the check is not idle. */
  met(kind: string): void {
    machine.note(kind);
  }

  task(id: string): TaskFacts {
    return this.tasks.get(id)!;
  }

  rulesAt({ tick }: When): Rules {
    return this.policies.findLast((each) => each.tick < tick)!.rules;
  }

  /** Each set of rules that held at some time between the two. */
  rulesBetween(from: When, to: When): Rules[] {
    const later = this.policies.filter(({ tick }) => tick > from.tick && tick < to.tick);
    return [this.rulesAt(from), ...later.map(({ rules }) => rules)];
  }

  /** The requests of a kind on which a person gave one of these answers. */
  answered(task: string, step: string, kind: string, ...actions: string[]): Settled[] {
    return this.requestsOn(task, step, kind).filter((each): each is Settled =>
      actions.includes(each.settled?.action ?? ''),
    );
  }

  callsOf(task: string, step: string, phase: Phase): Call[] {
    return this.calls.filter((call) => call.task === task && call.step === step && call.phase === phase);
  }

  wordsOn({ task, step, phase, claim }: Call): Word[] {
    return this.words.filter(
      (word) => word.task === task && word.step === step && word.phase === phase && word.tick > claim.tick,
    );
  }

  requestsOn(task: string, step: string, kind: string): RequestFacts[] {
    const about = ['plan', 'failure', 'stalled'].includes(kind) ? placeOf(step) : step;
    return [...this.requests.values()].filter(
      ({ view, named }) =>
        view.task === task && view.kind === kind && (named ?? view.items.map((item) => item.step)).includes(about),
    );
  }

  /** A person who says that a failed undo is `fixed` has made it by hand. */
  effectsOf(task: string, step: string): { applies: number; undos: number } {
    const landed = (phase: Phase) => this.callsOf(task, step, phase).filter((call) => call.landed).length;
    const byHand = this.requestsOn(task, step, 'undo_failed').filter(({ settled }) => settled?.action === 'fixed');
    return { applies: landed('apply'), undos: landed('undo') + byHand.length };
  }
}

/** A call, as it is put to a person or as it reaches the provider. */
export type Proposed = Pick<Call, 'task' | 'step' | 'tool' | 'parameters'> & {
  /** In a set: the cents of all the calls that it is judged with. */
  total?: number;
};

export function callsIn({ view }: RequestFacts): Proposed[] {
  const sum = view.items.reduce((cents, { parameters }) => cents + Number(parameters.cents ?? 0), 0);
  // Payments that a rule allowed earlier count too, so a request can need two people though its own come to less.
  const total = Math.max(sum, view.approvers.some(({ quorum }) => quorum === 2) ? 2001 : 0);
  return view.items.map(({ step, tool, parameters }) => ({
    ...(view.set && { total }),
    task: view.task,
    step,
    tool,
    parameters: parameters as Call['parameters'],
  }));
}

export function isSameCall(a: Proposed, b: Proposed): boolean {
  return a.tool === b.tool && a.parameters.name === b.parameters.name && a.parameters.cents === b.parameters.cents;
}

export const nameOf = ({ task, step, tool, phase }: Call) => `the ${phase} of ${task}.${step} (${tool})`;

/** The first transaction that can have recorded the call's answer. */
export function heardAt({ step, answer, job, ends }: Call): When | undefined {
  // A set's worker also commits for its other calls.
  const commits = isInItem(step) ? ends.filter((end) => end.job === job) : job.commits;
  return answer && commits.find(({ tick }) => tick > answer.tick);
}
