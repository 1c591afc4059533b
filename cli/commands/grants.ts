import { collect } from '../../core/api/pages.ts';
import { clientFor } from '../connect/connection.ts';
import {
  act,
  command,
  delegateCommand,
  delegation,
  wholeNumber,
  withList,
  type DelegateOptions,
} from '../options/command.ts';
import { termsOf, withTermOptions, type TermOptions } from '../options/grant-terms.ts';
import { show, showList } from '../process/output.ts';
import { hintFor } from '../render/hint.ts';
import { blocks, commands } from '../render/layout.ts';
import { grantLines } from '../render/policy.ts';

interface ListOptions extends DelegateOptions {
  user?: string;
  tool?: string;
  limit: number;
}

const list = command('list', { summary: 'List grants, newest first', examples: ['grants list --tool orders.refund'] })
  .option('--user <user>', "only this user's")
  .option('--tool <tool>', "only this tool's")
  .option('--limit <count>', 'at most this many', wholeNumber(1), 50)
  .action(
    act(async (options: ListOptions) => {
      const { user, tool, onBehalfOf, limit } = options;
      const client = await clientFor(options);
      const page = await collect((paging) => client.grants({ user, tool, on_behalf_of: onBehalfOf, ...paging }), limit);
      showList(options, page, 'No grants.', (items) => blocks(...items.map(grantLines)));
    }),
  );

const add = withTermOptions(
  command('add', {
    summary: 'Allow some calls of a tool without asking',
    more: 'It needs a scope and an expiry, and stands in only for a tier-3 confirmation of a call with no flag.',
    examples: ["grants add orders.refund --up-to '20.00 USD' --expires-in 7d --max-uses 10"],
  })
    .argument('<tool>', "the tool's name")
    .option('--user <user>', 'whose calls it covers (default: you)')
    .option('--id <id>', 'an id for the grant, which makes a repeat harmless at any time'),
).action(
  act(async (options: DelegateOptions & TermOptions & { user?: string; id?: string }, tool: string) => {
    const client = await clientFor(options);
    const terms = await termsOf(client, tool, options);
    const grant = await client.grant({ id: options.id, tool, user: options.user, ...terms, ...delegation(options) });
    const revoke = hintFor(options)('grants revoke', grant.id);
    show(options, grant, () => blocks(grantLines(grant), commands([['To take it back', revoke]])));
  }),
);

const revoke = command('revoke', { summary: 'End a grant now', examples: ['grants revoke GRANT'] })
  .argument('<grant>', "the grant's id")
  .action(
    act(async (options: DelegateOptions, id: string) => {
      const grant = await (await clientFor(options)).revokeGrant(id, delegation(options));
      show(options, grant, () => grantLines(grant));
    }),
  );

export const grants = withList(
  delegateCommand('grants', {
    summary: 'List, add and revoke standing approvals',
    examples: ['grants', "grants add orders.refund --up-to '20.00 USD' --expires-in 7d"],
  }),
  list,
  add,
  revoke,
);
