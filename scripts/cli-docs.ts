// The text of docs/commands.md, from the commands themselves. `npm run pin` writes it.
import { stripVTControlCharacters } from 'node:util';
import type { Command } from 'commander';

/** Every command, by what is typed to run it. */
export function commandsOf(command: Command, path: string = command.name()): [string, Command][] {
  return [[path, command], ...command.commands.flatMap((inner) => commandsOf(inner, `${path} ${inner.name()}`))];
}

function helpOf(command: Command): string {
  let help = '';
  command
    .configureHelp({ showGlobalOptions: false, helpWidth: 100 })
    .configureOutput({ writeOut: (text) => void (help += text) })
    .outputHelp();
  return stripVTControlCharacters(help).replaceAll(/ +$/gm, '').trim();
}

export function cliDocs(program: Command): string {
  const blocks = [
    '# Command reference',
    'This page is generated from the commands by `npm run pin`. The options of a command also apply to those below it. [The command line](cli.md) explains how they work together.',
    ...commandsOf(program).flatMap(([path, command]) => [`## ${path}`, `\`\`\`text\n${helpOf(command)}\n\`\`\``]),
  ];
  return `${blocks.join('\n\n')}\n`;
}
