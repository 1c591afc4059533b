// Two servers and three workers, as processes, on one PostgreSQL.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '../../client/index.ts';
import type { TestPostgres } from '../support/postgres.ts';
import { startCluster, type Cluster, type Member } from '../support/processes.ts';

export let cluster: Cluster;
export let postgres: TestPostgres;
export let servers: Member[];
export let workers: Member[];
export const via = (index: number, principal = 'ann'): Client => servers[index % 2]!.as(principal);
export const range = (length: number) => Array.from({ length }, (_, index) => index);

/** As a caller should: the same request again, for as long as the answer is 503 or none. */
export async function insist<T>(ask: () => Promise<T>): Promise<T> {
  for (; ; await sleep(200)) {
    try {
      return await ask();
    } catch (error) {
      if ((error as { code?: string }).code !== 'unavailable') throw error;
    }
  }
}

export async function setUp() {
  cluster = await startCluster({
    ledger: 'postgres',
    policy: {
      limits: [
        { id: 'shared', tools: ['put'], per: 'global', max_calls: 60 },
        { id: 'each', tools: ['put'], per: 'user', max_calls: 25 },
      ],
      breakers: [{ id: 'watch', tools: ['put'], max_calls: 1000, max_failures: 1000 }],
    },
    overrides: { timeout: '10s', settleAfter: '1s' },
  });
  postgres = cluster.postgres!;
  // All at once, on an empty database.
  [servers, workers] = await Promise.all([
    Promise.all(range(2).map(() => cluster.server())),
    Promise.all(range(3).map(() => cluster.worker())),
  ]);
}
