// Lets the Temporal UI on this machine show encrypted payloads, and so the labels on a timeline.
import { createServer, type IncomingMessage } from 'node:http';
import { json } from 'node:stream/consumers';
import { codec, fromJson, toJson, type PayloadJson } from './codec.ts';

const [ui = 'http://127.0.0.1:8233', port = '8888'] = process.argv.slice(2);
const headers = { 'access-control-allow-origin': ui, 'access-control-allow-headers': 'content-type, x-namespace' };

async function answer(request: IncomingMessage): Promise<string> {
  if (request.method !== 'POST') return '';
  const { payloads } = (await json(request)) as { payloads: PayloadJson[] };
  const direction = request.url?.startsWith('/encode') ? 'encode' : 'decode';
  return JSON.stringify({ payloads: (await codec[direction](payloads.map(fromJson))).map(toJson) });
}

createServer((request, response) => {
  answer(request).then(
    (body) => response.writeHead(200, { ...headers, 'content-type': 'application/json' }).end(body),
    () => response.writeHead(400, headers).end(),
  );
}).listen(Number(port), '127.0.0.1', () => console.log(`The codec server is at http://127.0.0.1:${port}`));
