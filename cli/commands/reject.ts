import { act } from '../options/command.ts';
import { decide, decisionCommand, type DecideOptions } from '../options/decision.ts';

interface Options extends DecideOptions {
  reason?: string;
  rollback?: boolean;
}

export const reject = decisionCommand('reject', {
  summary: 'Say no to a plan, a step or a question',
  examples: ["reject REQUEST --reason 'Wrong order' --rollback"],
})
  .option('--reason <text>', 'why, for whoever asked')
  .option('--rollback', "also undo the steps that are done (default: the plan's on_stop)")
  .option('--no-rollback', 'keep them')
  .action(
    act((options: Options, id: string) =>
      decide(options, id, () => ({ action: 'reject', reason: options.reason, rollback: options.rollback })),
    ),
  );
