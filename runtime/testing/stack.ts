import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Logger } from 'pino';
import type { Client } from '../../client/client.ts';
import type { Config } from '../../core/config/settings.ts';
import type { Plan } from '../../core/plan/schema.ts';
import { withLocalPerson } from '../dev/config.ts';
import { startMailCatcher } from '../dev/mail-catcher.ts';
import type { CaughtMail } from '../dev/mail-store.ts';
import { createLog } from '../monitoring/log.ts';
import { startAll, type Defer } from '../process/unwind.ts';
import { startWithInternals } from '../start.ts';
import { startTemporal } from '../temporal/embedded.ts';
import { advance } from './advance.ts';
import { createClock } from './clock.ts';
import { play, type Answer, type Played } from './play.ts';

export interface TestStackOptions {
  /** Default: errors only, on stderr. */
  log?: Logger | undefined;
}

export interface TestStack {
  /** The HTTP API. */
  readonly url: string;
  /** The token of the person `local`, who has every role. */
  readonly token: string;
  /** Temporal's `host:port`, for workers and clients of your own. The namespace is `default`. A restart changes it. */
  temporalAddress(): string;
  /** Acts as one of the config's principals; by default as `local`. */
  client(principal?: string): Client;
  /** Submits a plan as `local`, with no plan review, and follows it. */
  run(plan: Plan, ...answers: Answer[]): Promise<Played>;
  /**
   * Gives the answers to a task's requests in turn, one for each stage, and ends its cancel windows early. Returns when
   * the task ends, is halted, has a request for which no answer is left, or waits for what only the test can bring: a
   * long time, an event, a lock or a slow provider. Throws if it ends with an answer unused.
   */
  follow(task: string, ...answers: Answer[]): Promise<Played>;
  /** Moves the stack's time on by a duration, such as `30d`, and runs what falls due on the way, in order. */
  advance(duration: string): Promise<void>;
  /** The stack's time: the real time, plus all that it was advanced by. */
  now(): Date;
  /** What the mail catcher has been sent, newest first. */
  mail(): Promise<CaughtMail[]>;
  /** Stops Belayer and Temporal, runs `whileDown`, and starts both on the same data. Ask for clients anew afterwards. */
  restart(whileDown?: () => unknown): Promise<void>;
  /** Stops every part and removes its data. */
  stop(): Promise<void>;
}

type Source = Config | ((mail: { smtpUrl: string }) => Config | Promise<Config>);

/** A real Temporal, ledger, worker, server and mail catcher, on loopback and in a temporary folder. */
export async function startTestStack(config: Source, { log }: TestStackOptions = {}): Promise<TestStack> {
  return startAll((defer) => startParts(config, log ?? createLog('error'), defer));
}

async function startParts(source: Source, log: Logger, defer: Defer): Promise<Omit<TestStack, 'stop'>> {
  const data = mkdtempSync(join(tmpdir(), 'belayer-test-'));
  defer(() => rmSync(data, { recursive: true, force: true, maxRetries: 3 }));
  const catcher = await startMailCatcher({ data });
  defer(() => catcher.stop());
  const token = randomBytes(24).toString('base64url');
  const clock = createClock();

  const begin = async (port: number) => {
    const given = typeof source === 'function' ? await source({ smtpUrl: catcher.smtpUrl }) : source;
    const config = await withLocalPerson(given, token);
    return startAll(async (later) => {
      const temporal = await startTemporal({ data, port: 0, uiPort: false });
      later(() => temporal.stop());
      const place = { address: temporal.address, namespace: 'default' };
      const belayer = await startWithInternals(
        config,
        { data, database: false, server: { port }, temporal: { ...place, security: { tls: false } }, log },
        (database) => clock.govern(database),
      );
      later(() => belayer.stop());
      return belayer;
    });
  };
  let running = await begin(0);
  defer(() => running.stop());
  const url = running.url ?? '';

  return {
    url,
    token,
    temporalAddress: () => running.temporalAddress,
    client: (principal) => running.client(principal),
    async run(plan, ...answers) {
      const { id } = await running.client().submit({ plan, apply: true });
      return play(running, clock, id, answers);
    },
    follow: (task, ...answers) => play(running, clock, task, answers),
    advance: (duration) => advance(running.internals, clock, duration),
    now: () => new Date(clock.now()),
    mail: async () => ((await (await fetch(`${catcher.mailUrl}/messages`)).json()) as { items: CaughtMail[] }).items,
    async restart(whileDown) {
      await running.stop();
      await whileDown?.();
      running = await begin(Number(new URL(url).port));
    },
  };
}
