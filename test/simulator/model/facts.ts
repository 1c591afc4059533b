// What an onlooker can know: the config, what callers were told, and what reached the provider.
// The model shares no code with the product, and never reads a task's state.
import type { GrantView } from '../../../core/view/policy-schema.ts';
import type { RequestView } from '../../../core/view/schema.ts';
import type { History, Rules, TaskSpec } from '../history.ts';
import type { Job, When } from '../machine.ts';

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
}

export interface Vote extends When {
  by: string;
  isSignal: boolean;
}

export interface RequestFacts {
  view: RequestView;
  votes: Vote[];
  settled?: When & { by: string; action: string };
}

export interface TaskFacts {
  spec: TaskSpec;
  planId?: string;
  stopped?: When;
  /** When a cancel was first answered `cancelled`. */
  cancelled?: When;
  releases: When[];
  undosAsked: When[];
}

export class Facts {
  readonly policy: History['policy'];
  readonly policies: (When & { rules: Rules })[];
  readonly tasks: Map<string, TaskFacts>;
  readonly requests = new Map<string, RequestFacts>();
  readonly grants: { view: GrantView; name: string; made: When; revoked?: When }[] = [];
  readonly calls: Call[] = [];
  readonly words: Word[] = [];
  readonly breaches: string[] = [];

  constructor({ policy, rules, tasks }: History) {
    this.policy = policy;
    this.policies = [{ rules: rules[0], tick: 0, at: 0 }];
    this.tasks = new Map(tasks.map((spec, index) => [`t${index}`, { spec, releases: [], undosAsked: [] }]));
  }

  demand(holds: unknown, guarantee: string, breach: string): void {
    if (!holds) this.breaches.push(`${guarantee}: ${breach}`);
  }

  task(id: string): TaskFacts {
    return this.tasks.get(id)!;
  }

  rulesAt({ tick }: When): Rules {
    return this.policies.findLast((each) => each.tick < tick)!.rules;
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
    return [...this.requests.values()].filter(
      ({ view }) => view.task === task && view.kind === kind && view.items.some((item) => item.step === step),
    );
  }

  /** A person who says that a failed undo is `fixed` has made it by hand. */
  effectsOf(task: string, step: string): { applies: number; undos: number } {
    const landed = (phase: Phase) => this.callsOf(task, step, phase).filter((call) => call.landed).length;
    const byHand = this.requestsOn(task, step, 'undo_failed').filter(({ settled }) => settled?.action === 'fixed');
    return { applies: landed('apply'), undos: landed('undo') + byHand.length };
  }
}

export const nameOf = ({ task, step, tool, phase }: Call) => `the ${phase} of ${task}.${step} (${tool})`;

/** The first transaction that can have recorded the call's answer. */
export const heardAt = ({ answer, job }: Call) => answer && job.commits.find(({ tick }) => tick > answer.tick);
