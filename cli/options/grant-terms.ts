// The options that say what a grant covers, for `grants add` and `approve --always`.
import { Option, type Command } from 'commander';
import type { Client } from '../../client/client.ts';
import type { Decision } from '../../core/api/inputs.ts';
import { refuse } from '../../core/errors/refusal.ts';
import type { JsonObject } from '../../core/values/json.ts';
import { repeated, wholeNumber } from './command.ts';
import { objectOption, parametersFrom } from './patch.ts';

export interface TermOptions {
  path?: string[];
  recipient?: string[];
  param?: string[];
  upTo?: string;
  scope?: string;
  expiresIn?: string;
  maxUses?: number;
}

export function withTermOptions(command: Command): Command {
  const options = [
    new Option('--up-to <amount>', 'only up to this amount, such as "20.00 USD"'),
    new Option('--param <name=value>', 'only with this parameter; may be repeated').argParser(repeated),
    new Option('--recipient <address>', 'only to these recipients; may be repeated').argParser(repeated),
    new Option('--path <glob>', 'only on these paths; may be repeated').argParser(repeated),
    new Option('--scope <json>', "any other keys of a rule's match"),
    new Option('--expires-in <duration>', 'how long it lasts: required, and 30d at most'),
    new Option('--max-uses <count>', 'how many calls it covers').argParser(wholeNumber(1)),
  ];
  for (const option of options) command.addOption(option.helpGroup('The grant (all that is given must hold):'));
  return command;
}

export function hasTerms({ path, recipient, param, upTo, scope, expiresIn, maxUses }: TermOptions): boolean {
  return [path, recipient, param, upTo, scope, expiresIn, maxUses].some((option) => option !== undefined);
}

export async function termsOf(
  client: Client,
  tool: string,
  options: TermOptions,
): Promise<Required<Decision>['grant']> {
  const { path, recipient, param, upTo, expiresIn, maxUses } = options;
  const schema = param && (await client.tools()).items.find(({ name }) => name === tool)?.input_schema;
  const more = objectOption('--scope', options.scope);
  const named: JsonObject = {
    ...(path && { paths: path }),
    ...(recipient && { recipients: recipient }),
    ...(param && { parameters: parametersFrom(param, schema ?? {}) }),
    ...(upTo !== undefined && { amount_up_to: upTo }),
  };
  // Dropping either would leave the grant wider than was asked for.
  const twice = Object.keys(named).find((key) => key in more);
  if (twice !== undefined) refuse('bad_request', `The scope's ${twice} is given twice.`, 'Take it out of --scope.');
  const scope = { ...more, ...named };
  if (Object.keys(scope).length === 0) {
    refuse('invalid_grant', 'A grant needs a scope.', 'Narrow it with --up-to, --param, --recipient or --path.');
  }
  if (expiresIn === undefined) {
    refuse('invalid_grant', 'A grant needs an expiry.', 'Give one of 30d or less, such as --expires-in 7d.');
  }
  return { scope, expires_in: expiresIn, max_uses: maxUses };
}
