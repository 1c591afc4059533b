import { expect, test } from 'vitest';
import { follow } from '../../cli/follow/index.ts';
import { hintFor } from '../../cli/render/hint.ts';
import type { Client } from '../../client/client.ts';
import { refuse } from '../../core/errors/refusal.ts';

test('a server that goes away under a task leaves word of how to go on with it', async () => {
  const gone = () => refuse('unavailable', 'Belayer cannot be reached.', 'Check the address.');
  const waiting = { id: 'A', status: 'waiting', request: { id: 'R' } };
  const client = { task: () => Promise.resolve(waiting), decide: gone } as unknown as Client;
  const following = follow(client, 'A', { json: true, hint: hintFor(), answer: () => ({ action: 'approve' }) });
  await expect(following).rejects.toMatchObject({
    code: 'unavailable',
    remedy: expect.stringContaining('belayer status A --follow'),
  });
});
