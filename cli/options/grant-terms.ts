// Reads what a grant covers from the options of `grants add` and `approve --always`.
import type { Client } from '../../client/client.ts';
import type { Decision } from '../../core/api/inputs.ts';
import { refuse } from '../../core/errors/refusal.ts';
import type { JsonObject } from '../../core/values/json.ts';
import { objectOption, parametersFrom } from './patch.ts';

export interface TermOptions {
  path?: string[];
  recipient?: string[];
  host?: string[];
  param?: string[];
  upTo?: string;
  scope?: string;
  expiresIn?: string;
  maxUses?: number;
}

export function hasTerms({ path, recipient, host, param, upTo, scope, expiresIn, maxUses }: TermOptions): boolean {
  return [path, recipient, host, param, upTo, scope, expiresIn, maxUses].some((option) => option !== undefined);
}

export async function termsOf(
  client: Client,
  tool: string,
  options: TermOptions,
): Promise<Required<Decision>['grant']> {
  const { path, recipient, host, param, upTo, expiresIn, maxUses } = options;
  const schema = param && (await client.tools()).items.find(({ name }) => name === tool)?.input_schema;
  const more = objectOption('--scope', options.scope);
  const named: JsonObject = {
    ...(path && { paths: path }),
    ...(recipient && { recipients: recipient }),
    ...(host && { hosts: host }),
    ...(param && { parameters: parametersFrom(param, schema ?? {}) }),
    ...(upTo !== undefined && { amount_up_to: upTo }),
  };
  // Dropping either would leave the grant wider than was asked for.
  const twice = Object.keys(named).find((key) => key in more);
  if (twice !== undefined) refuse('bad_request', `The scope's ${twice} is given twice.`, 'Take it out of --scope.');
  const scope = { ...more, ...named };
  if (Object.keys(scope).length === 0) {
    refuse(
      'invalid_grant',
      'A grant needs a scope.',
      'Narrow it with --up-to, --param, --recipient, --host or --path.',
    );
  }
  if (expiresIn === undefined) {
    refuse('invalid_grant', 'A grant needs an expiry.', 'Give one of 30d or less, such as --expires-in 7d.');
  }
  return { scope, expires_in: expiresIn, max_uses: maxUses };
}
