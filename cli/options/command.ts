// What every command is built from.
import { Command, InvalidArgumentError, Option } from 'commander';
import type { Delegation } from '../../core/api/inputs.ts';
import { EXIT } from '../process/exit.ts';

/** The options that all commands take. */
export interface Globals {
  json?: boolean;
  config?: string;
  data: string;
}

export interface ClientOptions extends Globals {
  url?: string;
  token?: string;
}

export interface DelegateOptions extends ClientOptions {
  onBehalfOf?: string;
  authenticatedAt?: string;
}

export interface About {
  /** One line, for the list of commands. */
  summary: string;
  /** What else its own help says. */
  more?: string;
  /** Without the leading `belayer`. */
  examples: [string, ...string[]];
}

export function command(name: string, { summary, more, examples }: About): Command {
  const title = examples.length === 1 ? 'Example' : 'Examples';
  return new Command(name)
    .summary(summary)
    .description(more === undefined ? `${summary}.` : `${summary}. ${more}`)
    .addHelpText('after', `\n${title}:\n${examples.map((example) => `  belayer ${example}`).join('\n')}`);
}

/** A command that talks to a server. */
export function clientCommand(name: string, about: About): Command {
  const group = 'Connection:';
  const url = new Option('--url <url>', 'the server; by default, the dev that owns the data folder');
  return command(name, about)
    .addOption(url.env('BELAYER_URL').helpGroup(group))
    .addOption(new Option('--token <token>', 'your bearer token').env('BELAYER_TOKEN').helpGroup(group));
}

/** A client command that a service with the role `delegate` may give for a user. */
export function delegateCommand(name: string, about: About): Command {
  const group = 'For a service with the role delegate:';
  return clientCommand(name, about)
    .addOption(new Option('--on-behalf-of <user>', 'the user it acts for').helpGroup(group))
    .addOption(new Option('--authenticated-at <time>', 'when that user last authenticated').helpGroup(group));
}

export function delegation({ onBehalfOf, authenticatedAt }: DelegateOptions): Delegation {
  return { on_behalf_of: onBehalfOf, authenticated_at: authenticatedAt };
}

/** An action that takes its options first, and may return an exit code. */
export function act<Options extends Globals, Arguments extends unknown[]>(
  handler: (options: Options, ...given: Arguments) => Promise<number | void>,
): (this: Command) => Promise<void> {
  return async function () {
    process.exitCode =
      (await handler(this.optsWithGlobals<Options>(), ...(this.processedArgs as Arguments))) ?? EXIT.done;
  };
}

export function wholeNumber(least: number, most: number = Number.MAX_SAFE_INTEGER): (text: string) => number {
  const range = most === Number.MAX_SAFE_INTEGER ? `of ${least} or more` : `from ${least} to ${most}`;
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number ${range}.`);
  };
}

/** For an option that may be given several times. */
export function repeated(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

/** Adds subcommands, of which the list runs if none is named. */
export function withList(parent: Command, list: Command, ...others: Command[]): Command {
  return others.reduce((sum, other) => sum.addCommand(other), parent.addCommand(list, { isDefault: true }));
}
