import type { RequestItem, RequestView } from '../../core/api/requests.ts';
import { quote, suggest } from '../../core/errors/problem.ts';
import { refuse } from '../../core/errors/refusal.ts';
import { allItems } from '../follow/leave-out.ts';
import { decide, type DecideOptions } from '../options/decision.ts';
import { keysToLeaveOut, leavesOut, type LeaveOutOptions } from '../options/item-keys.ts';
import { objectOption, withAssignment } from '../options/patch.ts';

interface Options extends DecideOptions, LeaveOutOptions {
  step?: string;
  patch?: string;
}

function itemToEdit({ items, kind }: RequestView, step: string | undefined): RequestItem | undefined {
  // The server says what a request of another kind can be told.
  if (kind !== 'confirm') return undefined;
  const steps = items.map((item) => item.step);
  if (step === undefined && items.length > 1) {
    refuse('bad_request', 'This request is about several steps.', `Name one with --step: ${steps.join(', ')}.`);
  }
  return (
    items.find((item) => step === undefined || item.step === step) ??
    refuse('bad_request', `This request has no step ${quote(step ?? '')}.`, suggest(step ?? '', steps, 'steps'))
  );
}

function leaveOut(options: Options, id: string): Promise<number> {
  return decide(options, id, async (request, client) => {
    const keys = keysToLeaveOut(options, await allItems(client, request, options.onBehalfOf));
    if (keys.length === 0)
      refuse('invalid_decision', 'Every item can run.', 'Name those to leave out with --leave-out.');
    return { action: 'edit', leave_out: keys };
  });
}

export async function edit(options: Options, id: string, changes: string[]): Promise<number> {
  const isPatch = changes.length > 0 || options.patch !== undefined;
  if (leavesOut(options)) {
    if (isPatch)
      refuse('bad_request', 'An edit either changes parameters or leaves items out.', 'Give one of the two.');
    return leaveOut(options, id);
  }
  if (!isPatch) {
    refuse('bad_request', 'There is nothing to change.', 'Give NAME=VALUE, such as cents=900, or --patch.');
  }
  const patch = objectOption('--patch', options.patch);
  return decide(options, id, async (request, client) => {
    if (request.set && request.kind === 'confirm') {
      refuse(
        'invalid_decision',
        'The calls of a set cannot be edited one by one.',
        'Drop items with --leave-out KEY,KEY.',
      );
    }
    const item = itemToEdit(request, options.step);
    const schema = (await client.tools()).items.find(({ name }) => name === item?.tool)?.input_schema;
    const current = item?.parameters ?? {};
    const parameters = changes.reduce((sum, change) => withAssignment(sum, change, current, schema), patch);
    return { action: 'edit', step: item?.step, parameters };
  });
}
