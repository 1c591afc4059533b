// One task is one workflow. The ledger decides what comes next; this loop gives it time and motion.
import { CancellationScope, continueAsNew, workflowInfo } from '@temporalio/workflow';
import { Driver } from './driver.ts';
import { finish, wakeAll, type Result } from './finish.ts';
import { Signals } from './signals.ts';

export function task(input: unknown): Promise<Result> {
  const signals = new Signals();
  // Temporal's Cancel is heard as a signal, so it can never cut off a call or a rollback.
  return CancellationScope.nonCancellable(async () => {
    const driver = new Driver(signals);
    let directive = await driver.open(input);
    for (;;) {
      switch (directive.kind) {
        case 'plan': // Build the plan, with its tiers and dry runs.
        case 'prepare': // Fill in a step's real values, apply policy, and ask a person if need be.
        case 'apply': // Claim the step and make its call. For tier 3 and 4, once.
        case 'settle': // Find out what came of a call whose outcome is unknown.
        case 'undo': // Roll back one step, newest first.
          directive = await driver.work(directive);
          break;
        case 'await': // Wait for a confirmation, or for its expiry.
        case 'stage': // Hold the cancel window.
          directive = await driver.pause(directive);
          break;
        case 'finish':
          if (directive.followers) await wakeAll(directive.followers);
          if (signals.areQuiet) return finish(directive, driver.board, signals.isCancelled);
          directive = await driver.sync();
      }
      const isLong = workflowInfo().continueAsNewSuggested && directive.kind !== 'finish' && !signals.isCancelled;
      if (isLong && signals.areRecorded) return continueAsNew<typeof task>(driver.resume);
    }
  });
}
