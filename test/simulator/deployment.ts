// All that one history plays on: the ledger, a workflow for each task, the workers' config, and the people.
import type { Settings } from '../../core/config/settings.ts';
import type { Entry } from '../../core/stored/audit.ts';
import { listAudit } from '../../ledger/audit/chain.ts';
import type { Ledger } from '../../ledger/ledger.ts';
import { createSieves } from '../../ledger/policy/session-outputs.ts';
import { createCache } from '../../ledger/tasks/cache.ts';
import { takeOverdue } from '../../ledger/tasks/due.ts';
import { readTask } from '../../ledger/tasks/store.ts';
import { Driver } from './driver.ts';
import { EVENT_WAITS, FOLLOWED, type History, type Rules } from './history.ts';
import { machine } from './machine.ts';
import { Model } from './model/index.ts';
import { People } from './people.ts';
import type { World } from './provider.ts';
import { specAt } from './sets.ts';

export class Deployment implements World {
  readonly model: Model;
  price = 100;
  readonly ledger: Ledger;
  readonly worker: Ledger;
  readonly drivers = new Map<string, Driver>();
  readonly people: People;
  readonly #history: History;
  readonly #settingsFor: (rules: Rules) => Settings;
  /** The audit records that nobody has acted on yet. */
  readonly #news: Entry[] = [];
  #old: { worker: Ledger; until: number; isMixed: boolean } | undefined;

  constructor(history: History, opened: Ledger, settingsFor: (rules: Rules) => Settings) {
    [this.#history, this.#settingsFor, this.model] = [history, settingsFor, new Model(history)];
    const observe = (entries: readonly Entry[]) => {
      this.#news.push(...entries);
      try {
        for (const entry of entries) this.model.audited(entry);
      } catch (error) {
        // The ledger would only log an observer's error.
        this.model.broke(error);
      }
    };
    const settings = settingsFor(history.rules[0]);
    // One history in four stores every value apart, as if it were large.
    const largeBytes = history.moves.length % 4 === 0 ? 4 : opened.largeBytes;
    this.ledger = {
      ...opened,
      settings,
      largeBytes,
      cache: createCache(),
      sieves: createSieves(),
      observers: new Set([observe]),
    };
    // Another process, so it has a cache of its own.
    this.worker = Object.create(this.ledger, { cache: { value: createCache() } });
    for (const id of this.model.facts.tasks.keys()) this.#drive(id);
    this.people = new People(this.ledger, this.model, this.drivers);
  }

  auditOf = async (task: string) => (await listAudit(this.ledger, { task, limit: 1000, viewer: undefined })).items;

  /** Shows the model each request that has opened, and gives each new follow-up a workflow for the sweep to start. */
  async catchUp(): Promise<void> {
    for (const { event, task_id: id, request_id: request } of this.#news.splice(0)) {
      if (event === 'request_opened')
        this.model.shown(await this.people.unfold(await this.people.as('ann').request(request!)));
      if (event !== 'task_submitted' || this.drivers.has(id!)) continue;
      const ann = this.people.as('ann');
      const { follows, plan } = await ann.task(id!);
      const first = await ann.task(follows!);
      // An item's call does not name its follow-up, but the follow-up names the call.
      const step =
        first.plan.steps.find(({ follow_up }) => follow_up === id)?.id ??
        /s\d+\.\d+\.\w+/.exec(plan.task_description)![0];
      this.model.followedUp(id!, { task: first.id, step });
      this.#drive(id!);
    }
  }

  amend(): void {
    const { policies } = this.model.facts;
    const rules = this.#history.rules[policies.length % 2]!;
    machine.note('policy change', JSON.stringify(rules));
    this.ledger.settings = this.#settingsFor(rules);
    policies.push({ rules, ...machine.when() });
  }

  /** For a while every worker lacks a tool or, in a mixed fleet, every other one. */
  lack(tool: string, ms: number, isMixed: boolean): void {
    machine.note('tool lacking', `${tool} for ${ms} ms`);
    // No config has a tool without the one that follows it up.
    const missing = tool === 'revoke' ? [tool, ...FOLLOWED] : [tool];
    const catalogue = new Map([...this.ledger.settings.catalogue].filter(([name]) => !missing.includes(name)));
    const worker = Object.create(this.worker, { settings: { get: () => ({ ...this.ledger.settings, catalogue }) } });
    this.#old = { worker, until: machine.now + ms, isMixed };
    this.model.facts.lacking.push(
      ...missing.map((each) => ({ tool: each, since: machine.now, until: machine.now + ms })),
    );
  }

  /** Ends the faults that last. */
  mend(): void {
    [this.people.isCutOff, this.#old] = [false, undefined];
  }

  switchBreaker(how: 'resetBreaker' | 'tripBreaker'): Promise<void> {
    return this.people.command(
      how,
      'fuse',
      'ann',
      (routes) => routes[how]('fuse'),
      () => this.model.switched(how === 'tripBreaker'),
    );
  }

  /** Sends the event for which a task waits, if it does. */
  async sendAwaited(id: string): Promise<void> {
    const { spec, waits } = this.model.facts.task(id);
    const wait = waits.at(-1);
    const step = wait && !wait.ended && specAt(spec, wait.step);
    if (step && EVENT_WAITS.includes(step.tool)) await this.people.sendEvent(id, 'ann', { name: step.name });
  }

  /** The tasks that have a place in the line for some lock. */
  async inLine(): Promise<string[]> {
    const rows = await this.ledger.database.read(({ db }) => db.selectFrom('locks').select('task').execute());
    return rows.map(({ task }) => task);
  }

  async sweep(): Promise<void> {
    for (const id of await takeOverdue(this.worker, 50)) {
      machine.note('swept', id);
      const driver = this.drivers.get(id)!;
      driver.isDeaf = false;
      driver.wake((await readTask(this.worker, id)).task!);
    }
  }

  #drive(id: string): void {
    const worker = () => {
      const old = this.#old;
      return old && machine.now < old.until && !(old.isMixed && machine.when().tick % 2) ? old.worker : this.worker;
    };
    this.drivers.set(id, new Driver(id, worker, this.model));
  }
}
