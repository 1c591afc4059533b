// What one person can do to a task now, and what each action would lead to.
import { z } from 'zod';
import { strictObject } from '../errors/problem.ts';
import { decisionSchema, readerSchema, undoSchema } from './inputs.ts';
import { stepIds } from './parts.ts';

export const outlookOptionsSchema = strictObject({
  steps: undoSchema.shape.steps.describe('The steps that `undo` would be for. Default: all that can be undone'),
  items: decisionSchema.shape.items.describe(
    "The keys of the set's items that an answer would be about. Default: all that the request asks about. At a confirmation, those to leave out before approving the rest",
  ),
  ...readerSchema.shape,
});
export type OutlookOptions = z.input<typeof outlookOptionsSchema>;

const actionSchema = z
  .enum([...decisionSchema.shape.action.options, 'reveal', 'cancel', 'release', 'undo', 'send_event'])
  .describe('A decision on the open request, or the route of that name');

const offerSchema = z
  .object({
    action: actionSchema,
    rollback: z.boolean().optional().describe('For `reject` and `cancel`: it goes this way if this is sent'),
    with_reason: z.boolean().optional().describe('For `reject`: it goes this way if a reason is given'),
    data: z.string().optional().describe('For `send_event`: what the plan reads of its data, as in `{"tag": …}`'),
    stops: z.boolean().describe('No further step of the plan would begin'),
    undoes: stepIds.describe('The steps that would be undone, or may be'),
    leads_to: z.array(z.string()).describe('What would follow, as sentences to show beside the button'),
    warnings: z.array(z.string()),
  })
  .meta({ id: 'Offer' });
export type Offer = z.output<typeof offerSchema>;

export const outlookSchema = z
  .object({
    version: z.int().describe('Of the task'),
    request: z.string().nullable().describe('The id of the open request, which the decisions are about'),
    open: z
      .array(offerSchema)
      .describe(
        'An action is listed again for each option that changes what it leads to. With `steps` or `items`, those that stop the task are left out',
      ),
    closed: z
      .array(z.object({ action: actionSchema, code: z.string(), message: z.string(), remedy: z.string() }))
      .describe('The actions that the task takes now, but not from this caller, with the refusal that each would get'),
  })
  .meta({ id: 'Outlook' });
export type Outlook = z.output<typeof outlookSchema>;
