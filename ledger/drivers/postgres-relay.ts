// LISTEN and NOTIFY on a connection of their own. A NOTIFY inside a transaction would make all commits queue on one lock.
import pg from 'pg';
import type { Relay } from './database.ts';

const CHANNEL = 'belayer';
const RECONNECT_MS = 1000;

export function createRelay(config: pg.ClientConfig): Relay & { close(): Promise<void> } {
  let link: Promise<pg.Client> | undefined;
  let hear: ((message: string) => void) | undefined;
  let waiting: string[] = [];
  let sending: Promise<void> | undefined;
  let timer: NodeJS.Timeout | undefined;
  let isClosed = false;

  function connect(): Promise<pg.Client> {
    const client = new pg.Client(config);
    const drop = (): void => {
      if (link !== made) return;
      link = undefined;
      client.end().catch(() => {});
      clearTimeout(timer);
      if (hear) timer = setTimeout(listen, RECONNECT_MS).unref();
    };
    client.on('error', drop).on('end', drop);
    client.on('notification', ({ payload = '' }) => hear?.(payload));
    const made = client.connect().then(() => client);
    made.catch(drop);
    if (hear) made.then(() => client.query(`listen ${CHANNEL}`)).catch(drop);
    return made;
  }

  function listen(): void {
    if (isClosed) return;
    if (link) link.then((client) => client.query(`listen ${CHANNEL}`)).catch(() => {});
    else link = connect();
  }

  /** What gathers during one round trip goes in the next. */
  async function flush(): Promise<void> {
    while (waiting.length > 0) {
      const messages = waiting;
      waiting = [];
      await (link ??= connect())
        .then((client) => client.query(`select pg_notify('${CHANNEL}', each) from unnest($1::text[]) each`, [messages]))
        .catch(() => {});
    }
    sending = undefined;
  }

  return {
    send(message) {
      if (isClosed) return;
      waiting.push(message);
      sending ??= flush();
    },
    listen(listener) {
      hear = listener;
      listen();
    },
    async close() {
      isClosed = true;
      await sending;
      await link?.then((client) => client.end()).catch(() => {});
    },
  };
}
