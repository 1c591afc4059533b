import { connect, createServer, type AddressInfo } from 'node:net';
import { refuse } from '../../core/errors/refusal.ts';

export const LOOPBACK = '127.0.0.1';

/**
 * The port if it can be listened on, where 0 stands for any; otherwise the reason why not.
 * A connection that the listener closes leaves the port in TIME_WAIT. For a minute Linux then gives it only to a program
 * that asks for it by number, so Temporal cannot draw it for one of its inner services.
 */
async function probe(port: number): Promise<number | Pick<NodeJS.ErrnoException, 'code'>> {
  if (port !== 0 && process.platform !== 'linux' && (await answers(port))) return { code: 'EADDRINUSE' };
  return new Promise((resolve) => {
    const server = createServer((socket) => socket.destroy());
    server.once('error', resolve).listen(port, LOOPBACK, () => {
      const bound = (server.address() as AddressInfo).port;
      connect(bound, LOOPBACK)
        .on('error', () => {})
        .once('close', () => server.close(() => resolve(bound)))
        .resume();
    });
  });
}

/**
 * macOS lets a program listen on loopback while another has the same port on all addresses, as Docker does for a
 * published port. Listening would then succeed, and take the other program's connections.
 */
function answers(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect(port, LOOPBACK);
    socket.on('error', () => resolve(false));
    socket.once('connect', () => {
      socket.destroy();
      resolve(true);
    });
  });
}

/** The port, or any free one for 0. A port that `part` cannot have is refused. */
export async function requirePort(port: number, part: string): Promise<number> {
  const found = await probe(port);
  if (typeof found === 'number') return found;
  const state = found.code === 'EADDRINUSE' ? 'is in use' : `cannot be opened (${found.code})`;
  return refuse(
    'cannot_start',
    `Port ${port}, for ${part}, ${state}.`,
    'Stop what is using it, or pass --port 0 to pick free ports.',
  );
}

/** The first of the ports that is free, or else 0. */
export async function preferPort(...ports: (number | undefined)[]): Promise<number> {
  for (const port of ports) {
    if (port && (await probe(port)) === port) return port;
  }
  return 0;
}
