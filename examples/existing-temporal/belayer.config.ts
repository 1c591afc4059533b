import { defineConfig } from 'belayer';
import { activityTool } from 'belayer/tools/temporal';
import { z } from 'zod';
import { dataConverter } from './codec.ts';

const list = activityTool({
  name: 'accounts.list',
  description: "List a customer's accounts",
  effect: 'read',
  input: z.object({ customer: z.string() }),
  output: z.object({ accounts: z.array(z.string()) }),
  taskQueue: 'accounts',
  activity: 'listAccounts',
});

const freeze = activityTool({
  name: 'accounts.freeze',
  description: 'Freeze an account',
  effect: 'write',
  tier: 3,
  cancelWindow: '2s',
  input: z.object({ account: z.string() }),
  output: z.object({ reference: z.string() }),
  preview: ({ account }) => ({ summary: `Freeze ${account}`, undo: 'The freeze is lifted.' }),
  taskQueue: 'accounts',
  activity: 'freezeAccount',
  heartbeatTimeout: '10s',
  undoActivity: 'thawAccount',
  undoArgs: (_, { reference }) => [reference],
});

export default defineConfig({ tools: [list, freeze], temporal: { dataConverter, results: true } });
