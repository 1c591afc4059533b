import { expect, test } from 'vitest';
import { askEdit } from '../../cli/follow/ask-edit.ts';
import { askDecision, askPhrase, type Lookups } from '../../cli/follow/ask.ts';
import type { Prompts, Typed } from '../../cli/follow/prompts.ts';
import type { RequestView } from '../../core/api/requests.ts';

/** Picks the choices with these labels, and types what `type` makes of the text on offer. A complaint is thrown. */
function person(labels: string[], type: (initial: string) => string): Prompts {
  return {
    choose: async (_message, choices) => choices.find(({ label }) => labels.includes(label))!.value,
    pick: async () => [],
    async write(_message, { initial = '', complaint } = {}) {
      const text = type(initial);
      const said = complaint?.(text);
      if (said !== undefined) throw new Error(said);
      return text;
    },
  };
}

const lookups = { tools: async () => [] } as unknown as Lookups;

const typing = (text: string): Prompts => person([], () => text);

test.each(['480.00 USD', '480.00 usd', '$480', '480.00'])('the prompt takes %s, as the server does', async (typed) => {
  expect(await askPhrase('480.00 USD', typing(typed))).toBe(typed);
});

test.each(['', '48.00 USD', '480.00 EUR'])('the prompt does not take %j for 480.00 USD', async (typed) => {
  await expect(askPhrase('480.00 USD', typing(typed))).rejects.toThrow('That is not the phrase');
});

test('a value with a hidden character is offered for editing with that spelt out, and keeps it', async () => {
  const item = { step: 'mail', summary: 'Mail', parameters: { subject: 'Lunch\u200b at noon' } };
  const request = {
    kind: 'confirm',
    actions: ['edit'],
    items: [item],
    flags: [],
    default: null,
  } as unknown as RequestView;
  const editor = person(['Edit', 'subject (optional)', 'Save, for a new request'], (initial) => {
    expect(initial).not.toContain('\u200b');
    return initial.replace('noon', 'one');
  });
  const offer = { action: 'edit' as const, stops: false, undoes: [], leads_to: [], warnings: [] };
  const outlook = { version: 1, request: 'r', open: [offer], closed: [] };
  expect(await askDecision({ request, outlook, ask: editor, typed: new Map(), lookups })).toEqual({
    action: 'edit',
    step: 'mail',
    parameters: { subject: 'Lunch\u200b at one' },
  });
});

test('an edit changes several steps of a batch, and starts from those changes if it is refused', async () => {
  const items = ['a', 'b'].map((step, i) => ({
    step,
    position: i + 1,
    summary: 'Mail',
    parameters: { to: [`${step}@example.com`], body: 'Hi\r\nBye' },
  }));
  const typed: Typed = new Map();
  /** Each answer is the start of a choice's label, or is added to the text on offer. */
  const edit = (...answers: string[]) => {
    const ask: Prompts = {
      async choose(_message, choices) {
        const wanted = answers.shift()!;
        return choices.find(({ label }) => label.startsWith(wanted))!.value;
      },
      pick: async () => [],
      write: async (_message, { initial = '' } = {}) => initial + answers.shift()!,
    };
    return askEdit({ items } as unknown as RequestView, ask, typed, lookups.tools);
  };
  const first = { step: 'a', parameters: { body: 'Hi\r\nBye\r\nAnn' } };
  const both = (address: string) => ({
    action: 'edit',
    edits: [first, { step: 'b', parameters: { to: ['b@example.com', address] } }],
  });
  expect(await edit('1.', 'body', '\nAnn', 'Change', '2.', 'to', 'Add', 'kim@', 'Done', 'Save')).toEqual(both('kim@'));
  expect(await edit('2.', 'to', 'Change or remove kim', 'x.org', 'Done', 'Save')).toEqual(both('kim@x.org'));
  expect(await edit('1.', 'body', '', 'Discard')).toBeUndefined();
  expect(await edit('1.', 'body', '\nAnn', 'Save')).toEqual({ action: 'edit', ...first });
});
