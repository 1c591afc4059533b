// What every command is built from. This folder says what can be typed, and `commands/` what then happens.
import { Command, InvalidArgumentError, Option } from 'commander';
import { EXIT } from '../process/exit.ts';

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

/** Takes the options and then the arguments, and may return an exit code. */
type Handler = (this: Command, options: never, ...given: never[]) => Promise<number | void>;

/** An action that loads its module only when it runs, so that no command, and no help, waits for another's code. */
export function act<Name extends string>(
  load: () => Promise<Record<NoInfer<Name>, Handler>>,
  name: Name,
): (this: Command) => Promise<void> {
  return async function () {
    const handler = (await load())[name];
    const code = await handler.call(this, this.optsWithGlobals<never>(), ...(this.processedArgs as never[]));
    process.exitCode = code ?? EXIT.done;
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
