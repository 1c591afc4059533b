// What each kind of move does to a deployment.
import type { RequestView } from '../../core/api/requests.ts';
import type { Deployment } from './deployment.ts';
import type { Driver } from './driver.ts';
import { EVENT_WAITS, MINUTE, PEOPLE, SPANS, userOf, type MoveKind, type Roll } from './history.ts';
import { machine } from './machine.ts';
import { finish } from './provider.ts';
import { toolsIn } from './sets.ts';

export type Moves = Record<MoveKind, (driver: Driver, roll: Roll) => unknown>;

const JUMPS_MS = [300, 3000, 6000, 33_000, 2 * MINUTE, 6 * MINUTE, 31 * MINUTE, 61 * MINUTE, 25 * 60 * MINUTE];

const MISHAPS = ['unknown_outcome', 'failure', 'undo_failed'];

const MISFORTUNES =
  'inch inch run run run guess crash freeze replay thaw callback callback finish cancel cancel cancel jump'.split(
    ' ',
  ) as MoveKind[];

const isSlow = (option: unknown) => option === 'slow to arrive' || option === 'slow to answer';
const isLater = (option: unknown) => String(option).startsWith('accepted');
const isQuickFault = (option: unknown) => option !== 'ok' && !isSlow(option);
const someone = (roll: Roll) => roll('ann', 'ann', 'uma', roll(...Object.keys(PEOPLE)));

export function movesOn(deployment: Deployment): Moves {
  const { model, people, drivers } = deployment;

  /** Answers a task's requests in turn, each with the given action or else with a careful one, and lets it run on. */
  async function escort(driver: Driver, roll: Roll, actionFor: (request: RequestView) => string | undefined) {
    for (let left = roll(2, 1, 4); left > 0 && !driver.hasEnded; left -= 1) {
      await deployment.catchUp();
      const request = await people.look(driver.id);
      if (request) await people.decideWell(request, actionFor(request), roll);
      else if (!driver.job) await deployment.sweep();
      if (!request && driver.isHeld) await deployment.sendAwaited(driver.id);
      for (let steps = 30; steps > 0 && (await driver.inch(roll, driver.isHeld ? 0 : 11 * MINUTE)); steps -= 1);
    }
  }

  async function cancel({ id }: Driver, by: string, rollback: boolean | undefined, step?: string) {
    // This can be the end of another move, in which a request has opened that lets someone cancel.
    await deployment.catchUp();
    await people.command(
      'cancel',
      id,
      by,
      (routes) => routes.cancel(id, { rollback, step }),
      (answer) => model.cancelled({ task: id, by, rollback, step, answer }),
    );
  }

  /** Cancels with a rollback and then thinks better of it: at once, or when the first undo has been claimed. */
  async function waver(driver: Driver, roll: Roll) {
    const { undoClaims } = model.facts.task(driver.id);
    const before = undoClaims.length;
    await cancel(driver, 'uma', true);
    for (let left = roll(0, 12, 12); left > 0 && undoClaims.length === before; left -= 1) await driver.inch(roll, 0);
    await cancel(driver, someone(roll), false);
  }

  const moves: Moves = {
    run: async (driver, roll) => {
      const patienceMs = roll(0, 1000, 40_000, 2 * MINUTE, 11 * MINUTE);
      for (let left = roll(40, 40, 12, 7); left > 0 && (await driver.inch(roll, patienceMs)); left -= 1);
      const hasUndoable = model.facts.calls.some(
        ({ task, tool, landed }) => task === driver.id && tool === 'write' && landed,
      );
      if (hasUndoable && !driver.hasEnded && roll(false, false, false, true)) await waver(driver, roll);
    },
    inch: async (driver, roll) => {
      for (let left = roll(1, 2, 3, 4, 5, 6); left > 0 && (await driver.inch(roll, 0)); left -= 1);
    },
    jump: (_, roll) => {
      machine.now += roll(...JUMPS_MS);
      machine.note('clock jump');
    },
    // Something that hung, froze or was given up on goes on.
    thaw: async (_, roll) => {
      const awaited = [...drivers.values()].map(({ job }) => job);
      const stray = machine.threads.filter(({ job, hangs }) => hangs || !awaited.includes(job));
      let thread = stray.length > 0 ? roll(...stray) : undefined;
      if (thread) machine.note('thaw', thread.job?.name);
      for (let left = roll(8, 1, 2); thread && left > 0; left -= 1) {
        const { job } = thread;
        await machine.resume(thread, roll);
        thread = machine.threads.find((each) => job && each.job === job && each.dueAt === undefined);
      }
    },
    // On to the moment just after a claim, or within the call.
    claim: async (driver, roll) => {
      for (let left = 30; left > 0 && (await driver.inch(roll, 11 * MINUTE * Number(!driver.isHeld))); left -= 1) {
        if (
          driver.job &&
          driver.job.commits.length % 2 === 1 &&
          /prepare|apply|undo/.test(driver.job.name) &&
          roll(true, true, false)
        )
          break;
      }
    },
    freeze: async (driver, roll) => {
      await moves[roll('claim', 'claim', 'inch')](driver, roll);
      if (!driver.job) return;
      machine.note('freeze', driver.job.name);
      driver.abandon();
    },
    crash: async (driver, roll) => {
      await moves[roll('claim', 'claim', 'inch')](driver, roll);
      if (!driver.job) return;
      machine.note('crash', driver.job.name);
      machine.kill(driver.job);
      deployment.worker.cache.clear();
      driver.abandon();
    },
    replay: (driver, roll) => driver.replay(roll),
    deafen: (driver) => (driver.isDeaf = true),
    outage: () => (people.isCutOff = true),
    sweep: () => deployment.sweep(),
    terminate: async (driver) => {
      machine.note('terminate', driver.id);
      await driver.terminate();
      model.terminated(driver.id);
    },
    lack: ({ id }, roll) => {
      const { spec, follows } = model.facts.task(id);
      const { tool } = follows ? { tool: 'revoke' } : roll(...spec.steps.flatMap(toolsIn));
      deployment.lack(tool, roll(20_000, 5 * MINUTE, 60 * MINUTE), roll(true, false));
    },
    reprice: () => machine.note('price change', String((deployment.price += 1))),
    amend: () => deployment.amend(),
    submit: ({ id }) => people.submit(id),
    look: ({ id }) => people.look(id),
    decide: async (driver, roll) => {
      if (!driver.isHeld && roll(true, true, true, false)) await moves.run(driver, roll);
      await deployment.catchUp();
      await people.decideSomehow(driver.id, roll);
    },
    // Careful answers take a task far, while the provider and the ledger go on failing.
    help: (driver, roll) => escort(driver, roll, () => undefined),
    // Calls hang, and people who are asked about them answer without looking.
    guess: async (driver, roll) => {
      const slowly: Roll = (...options) => roll(...(options.some(isSlow) ? options.filter(isSlow) : options));
      await escort(driver, slowly, ({ kind, actions }) => (MISHAPS.includes(kind) ? roll(...actions) : undefined));
      if (roll(true, false)) await moves.thaw(driver, roll);
    },
    // Many calls are refused or dropped, prices change, items are left out, and what has failed is tried again.
    storm: (driver, roll) => {
      const badly: Roll = (...options) =>
        roll(...(options.some(isSlow) && roll(false, true) ? options.filter(isQuickFault) : options));
      return escort(driver, badly, ({ kind, set }) => {
        if (roll(false, false, false, true)) moves.reprice(driver, roll);
        if (kind === 'undo_failed') return roll('retry', 'retry', 'fixed', 'keep');
        if (kind === 'confirm' && set) return roll(undefined, undefined, undefined, 'edit');
        return kind === 'failure' ? roll('retry', 'retry', 'rollback') : undefined;
      });
    },
    // Calls are accepted, and something befalls the task or its worker within a few steps of that.
    linger: async (driver, roll) => {
      const { calls } = model.facts;
      const later: Roll = (...options) => roll(...(options.some(isLater) ? options.filter(isLater) : options));
      const before = calls.length;
      const stage = roll<'recorded' | 'later'>('recorded', 'later');
      const hasBegun = () => calls.slice(before).some((call) => call[stage]);
      for (let left = 60; left > 0 && !hasBegun() && !driver.hasEnded; left -= 1) {
        if (await driver.inch(later, driver.isHeld ? 0 : 11 * MINUTE)) continue;
        await deployment.catchUp();
        const request = await people.look(driver.id);
        if (!request) break;
        await people.decideWell(request);
      }
      for (let left = roll(1, 2, 3); left > 0; left -= 1) await moves[roll(...MISFORTUNES)](driver, roll);
    },
    event: async (driver, roll) => {
      const { id } = driver;
      const { by, steps } = model.facts.task(id).spec;
      const names = steps.flatMap(({ tool, name }) => (EVENT_WAITS.includes(tool) ? name : []));
      // At times it comes only after its wait has timed out.
      if (names.length > 0 && roll(false, false, true)) {
        await moves.run(driver, roll);
        machine.now += SPANS.event;
      }
      const event = { name: roll(...names, ...names, 'x', 'y'), ...roll({}, { id: 'first' }, { id: 'second' }) };
      await people.sendEvent(id, roll(by, someone(roll), roll(...Object.keys(PEOPLE))), event);
      if (roll(false, false, true)) await people.repeat();
    },
    finish: (_, roll) => {
      const call = roll(...model.facts.calls.filter(({ later }) => later?.state === 'pending'));
      if (call) finish(model, call, roll);
      return call && roll(true, false) && people.callBack(call);
    },
    // For any attempt: one whose tool has yet to return, one that is awaited, or one that is long over.
    callback: async (driver, roll) => {
      if (roll(false, true)) await moves.claim(driver, roll);
      const calls = model.facts.calls.filter(({ task, tool }) => task === driver.id && tool !== 'read');
      const call = roll(calls.at(-1), roll(...calls));
      for (let left = roll(1, 1, 2); call && left > 0; left -= 1) await people.callBack(call);
    },
    repeat: () => people.repeat(),
    cancel: async (driver, roll) => {
      const [by, rollback] = [someone(roll), roll(undefined, true, false)];
      const { steps } = (await people.as('ann').task(driver.id)).plan;
      await cancel(driver, by, rollback, roll(undefined, roll(...steps)?.id));
    },
    release: async ({ id }, roll) => {
      const by = someone(roll);
      const step = (await people.as('ann').task(id)).plan.steps.find(({ status }) => status === 'staged')?.id ?? 's0';
      return people.command(
        'release',
        id,
        by,
        (routes) => routes.release(id, { step }),
        () => model.released(id, by),
      );
    },
    undo: async (driver, roll) => {
      const { id } = driver;
      const [by, steps] = [someone(roll), roll(undefined, undefined, ['s0'])];
      await people.command(
        'undo',
        id,
        by,
        (routes) => routes.undo(id, { steps }),
        () => model.undoAsked(id, by),
      );
      if (roll(false, false, true)) await moves.cancel(driver, roll);
    },
    grant: ({ id }, roll) => {
      const { spec } = model.facts.task(id);
      const [by, { tool }, name] = [someone(roll), roll(...spec.steps.flatMap(toolsIn)), roll('x', 'x', 'y')];
      const terms = {
        tool,
        user: userOf(spec),
        scope: { parameters: { name } },
        expires_in: '1h',
        max_uses: roll(1, 2),
      };
      return people.command(
        'grant',
        `${tool} ${name}`,
        by,
        (routes) => routes.grant(terms),
        (grant) => model.granted(grant, name),
      );
    },
    revoke: (_, roll) => {
      const grant = roll(...model.facts.grants);
      return (
        grant &&
        people.command(
          'revoke',
          '',
          'ann',
          (routes) => routes.revokeGrant(grant.view.id),
          () => (grant.revoked ??= machine.when()),
        )
      );
    },
    breaker: (_, roll) => deployment.switchBreaker(roll('resetBreaker', 'resetBreaker', 'tripBreaker')),
  };
  return moves;
}
