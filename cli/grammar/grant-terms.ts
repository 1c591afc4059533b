// The options that say what a grant covers, for `grants add` and `approve --always`.
import { Option, type Command } from 'commander';
import { repeated, wholeNumber } from './command.ts';

export function withTermOptions(command: Command): Command {
  const options = [
    new Option('--up-to <amount>', 'only up to this amount, such as "20.00 USD"'),
    new Option('--param <name=value>', 'only with this parameter; may be repeated').argParser(repeated),
    new Option('--recipient <address>', 'only to these recipients; may be repeated').argParser(repeated),
    new Option('--host <name>', 'only to these hosts; may be repeated').argParser(repeated),
    new Option('--path <glob>', 'only on these paths; may be repeated').argParser(repeated),
    new Option('--scope <json>', "any other keys of a rule's match"),
    new Option('--expires-in <duration>', 'how long it lasts: required, and 30d at most'),
    new Option('--max-uses <count>', 'how many calls it covers').argParser(wholeNumber(1)),
  ];
  for (const option of options) command.addOption(option.helpGroup('The grant (all that is given must hold):'));
  return command;
}
