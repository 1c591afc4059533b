import { once } from 'node:events';
import { connect, createServer, type AddressInfo } from 'node:net';
import { onTestFinished } from 'vitest';

/**
 * A link to a local server that breaks when the client sends `trigger`: before the server hears it, or as the
 * server begins to answer. Gives the URL to use in place of the server's, and how often that happened.
 */
export async function lossyLink(url: string, trigger: RegExp, loses: 'request' | 'reply') {
  const target = new URL(url);
  const port = Number(target.port);
  const link = { url: '', breaks: 0 };
  const server = createServer((client) => {
    const upstream = connect(port, '127.0.0.1');
    let doomed = false;
    client.on('data', (chunk) => {
      if (!doomed && trigger.test(chunk.toString())) [doomed, link.breaks] = [true, link.breaks + 1];
      if (doomed && loses === 'request') client.destroy();
      else upstream.write(chunk);
    });
    upstream.on('data', (chunk) => (doomed ? client.destroy() : client.write(chunk)));
    client.on('error', () => {}).on('close', () => upstream.destroy());
    upstream.on('error', () => {}).on('close', () => client.end());
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  target.port = String((server.address() as AddressInfo).port);
  link.url = target.href;
  return link;
}
