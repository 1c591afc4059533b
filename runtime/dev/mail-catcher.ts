import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo, Server, Socket } from 'node:net';
import { join } from 'node:path';
import { getRequestListener } from '@hono/node-server';
import { SMTPServer, type SMTPServerDataStream } from 'smtp-server';
import { LOOPBACK } from '../process/ports.ts';
import { mailSite } from './mail-page.ts';
import { keepMail } from './mail-store.ts';

export interface MailCatcher {
  smtpUrl: string;
  /** The page that shows the mail. `/messages` under it is the same as JSON. */
  mailUrl: string;
  stop(): Promise<void>;
}

interface MailCatcherOptions {
  data: string;
  /** Default: a free one. */
  smtpPort?: number;
  /** Default: a free one. */
  webPort?: number;
}

const MAX_BYTES = 32 * 2 ** 20;

/** An SMTP server on loopback that delivers nothing, and keeps every message in `<data>/mail`. */
export async function startMailCatcher({ data, smtpPort = 0, webPort = 0 }: MailCatcherOptions): Promise<MailCatcher> {
  const folder = join(data, 'mail');
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const receiver = new SMTPServer({
    disabledCommands: ['AUTH', 'STARTTLS'],
    disableReverseLookup: true,
    size: MAX_BYTES,
    onData(stream, { envelope }, done) {
      const recipients = envelope.rcptTo.map(({ address }) => address);
      read(stream)
        .then((source) => keepMail(folder, source, recipients))
        .then(() => done(), done);
    },
  });
  // A client that breaks off is reported here, and would otherwise end the process.
  receiver.on('error', () => {});
  const respond = getRequestListener(mailSite(folder).fetch, { overrideGlobalObjects: false });
  const site = createServer((request, response) => void respond(request, response));

  const smtp = await listen(receiver.server, smtpPort);
  try {
    const web = await listen(site, webPort);
    const stop = async (): Promise<void> => {
      await Promise.all([smtp.close(), web.close()]);
    };
    return { smtpUrl: `smtp://${smtp.address}`, mailUrl: `http://${web.address}`, stop };
  } catch (error) {
    await smtp.close();
    throw error;
  }
}

async function read(stream: SMTPServerDataStream): Promise<Buffer> {
  const chunks: Buffer[] = [];
  for await (const chunk of stream) {
    if (!stream.sizeExceeded) chunks.push(chunk as Buffer);
  }
  if (stream.sizeExceeded) throw Object.assign(new Error(`The limit is ${MAX_BYTES} bytes`), { responseCode: 552 });
  return Buffer.concat(chunks);
}

async function listen(server: Server, port: number): Promise<{ address: string; close(): Promise<unknown> }> {
  const sockets = new Set<Socket>();
  server.on('connection', (socket) => sockets.add(socket.once('close', () => sockets.delete(socket))));
  await once(server.listen(port, LOOPBACK), 'listening');
  return {
    address: `${LOOPBACK}:${(server.address() as AddressInfo).port}`,
    close() {
      for (const socket of sockets) socket.destroy();
      return new Promise((resolve) => server.close(resolve));
    },
  };
}
