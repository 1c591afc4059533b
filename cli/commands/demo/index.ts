import { act, command, type Globals } from '../../options/command.ts';

export const demo = command('demo', {
  summary: 'Watch a dinner get booked, and a second one rolled back',
  more: 'Everything runs on this machine, in a temporary folder unless --data names one. With no terminal, the demo plays the approver itself.',
  examples: ['demo'],
}).action(
  act(async ({ json, data }: Globals): Promise<number> => {
    const { runDemo } = await import('./run.ts');
    return runDemo({ json, data: demo.getOptionValueSourceWithGlobals('data') === 'cli' ? data : undefined });
  }),
);
