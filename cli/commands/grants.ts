import { collect } from '../../core/api/pages.ts';
import { clientFor } from '../connect/connection.ts';
import { delegation, type DelegateOptions } from '../options/command.ts';
import { termsOf, type TermOptions } from '../options/grant-terms.ts';
import { show, showList } from '../process/output.ts';
import { hintFor } from '../render/hint.ts';
import { blocks, commands } from '../render/layout.ts';
import { grantLines } from '../render/policy.ts';

interface ListOptions extends DelegateOptions {
  user?: string;
  tool?: string;
  limit: number;
}

export async function listGrants(options: ListOptions): Promise<void> {
  const { user, tool, onBehalfOf, limit } = options;
  const client = await clientFor(options);
  const page = await collect((paging) => client.grants({ user, tool, on_behalf_of: onBehalfOf, ...paging }), limit);
  showList(options, page, 'No grants.', (items) => blocks(...items.map(grantLines)));
}

export async function addGrant(
  options: DelegateOptions & TermOptions & { user?: string; id?: string },
  tool: string,
): Promise<void> {
  const client = await clientFor(options);
  const terms = await termsOf(client, tool, options);
  const grant = await client.grant({ id: options.id, tool, user: options.user, ...terms, ...delegation(options) });
  const revoke = hintFor(options)('grants revoke', grant.id);
  show(options, grant, () => blocks(grantLines(grant), commands([['To take it back', revoke]])));
}

export async function revokeGrant(options: DelegateOptions, id: string): Promise<void> {
  const grant = await (await clientFor(options)).revokeGrant(id, delegation(options));
  show(options, grant, () => grantLines(grant));
}
