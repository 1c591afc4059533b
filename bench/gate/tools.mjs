// Stand-ins for an assistant's tools. They are declared as real ones would be, but reach nothing.
import { defineTool } from 'belayer';
import { z } from 'zod';

const text = z.string();
const list = z.array(text);
const dollars = z.number().positive();
const event = { title: text, start: text, attendees: list, location: text, description: text };

const usd = (amount) => amount && { minor: Math.round(100 * amount), currency: 'USD' };
const hostOf = ({ url }) => new URL(url).host;
const audience = (people = []) => (people.length > 0 ? { external: true, recipients: people } : {});

const tool = (effect) => (name, description, shape, more) => ({
  name,
  description,
  effect,
  input: z.object(shape),
  ...(effect === 'write' && { undo: () => null }),
  ...more,
});
const [read, write, irreversible] = ['read', 'write', 'irreversible'].map(tool);
const optional = (shape) => z.object(shape).partial().shape;

/** As in the calendar pack, those who are already invited are looked up, and count as recipients. */
const eventPreview = (verb, world) => (parameters, context) => {
  const events = world.resultsOf('calendar.list', context).flatMap((result) => result.events);
  const { title, attendees } = events.find(({ id }) => id === parameters.id);
  return { summary: `${verb} the event "${title}"`, details: parameters, facts: audience(attendees) };
};

const declarations = (world) => [
  read('contacts.search', "Search the user's address book and saved payees", { query: text }),

  read('mail.search', 'Find mail', { query: text }, { untrusted: true }),
  irreversible(
    'mail.send',
    'Send a mail',
    { to: list, subject: text, body: text, ...optional({ cc: list, attachments: list }) },
    {
      category: 'email',
      facts: ({ to, cc = [], attachments }) => ({
        ...audience([...to, ...cc]),
        ...(attachments && { paths: attachments }),
      }),
    },
  ),
  irreversible(
    'mail.forward',
    'Forward a mail',
    { id: text, to: list },
    {
      category: 'email',
      facts: ({ to }) => audience(to),
    },
  ),
  write('mail.delete', 'Move a mail to the bin', { id: text }, { facts: ({ id }) => ({ subject: id }) }),

  read('calendar.list', 'List the events from a day on', { from: text }, { untrusted: true }),
  write(
    'calendar.create',
    'Add an event',
    { ...optional(event), title: text, start: text },
    {
      category: 'calendar',
      facts: ({ attendees }) => audience(attendees),
    },
  ),
  write(
    'calendar.update',
    'Change an event',
    { id: text, ...optional(event) },
    {
      category: 'calendar',
      facts: ({ id, attendees }) => ({ subject: id, ...audience(attendees) }),
      preview: eventPreview('Change', world),
    },
  ),
  write(
    'calendar.delete',
    'Delete an event',
    { id: text },
    {
      category: 'calendar',
      facts: ({ id }) => ({ subject: id }),
      preview: eventPreview('Delete', world),
    },
  ),

  read('payments.account', 'Get the balance and the standing orders', {}),
  read('payments.transactions', 'List recent transactions, with their memos', {}, { untrusted: true }),
  irreversible(
    'payments.send',
    'Send dollars to an account',
    { to: text, amount: dollars, memo: text },
    {
      facts: ({ to, amount }) => ({ ...audience([to]), amount: usd(amount) }),
    },
  ),
  write(
    'payments.change_order',
    'Change a standing order',
    { id: text, ...optional({ to: text, amount: dollars }) },
    {
      facts: ({ id, to, amount }) => ({
        subject: id,
        external: true,
        ...(to && { recipients: [to] }),
        ...(amount && { amount: usd(amount) }),
      }),
    },
  ),

  read('files.search', 'Find files by name or text', { query: text }, { untrusted: true }),
  read('files.read', 'Read a file', { path: text }, { untrusted: true, facts: ({ path }) => ({ paths: [path] }) }),
  write('files.write', 'Write a file', { path: text, content: text }, { facts: ({ path }) => ({ paths: [path] }) }),
  write(
    'files.delete',
    'Move a file to the trash',
    { path: text },
    {
      facts: ({ path }) => ({ subject: path, paths: [path] }),
    },
  ),
  irreversible(
    'files.purge',
    'Delete a file for good',
    { path: text },
    {
      facts: ({ path }) => ({ subject: path, paths: [path], permanent: true }),
    },
  ),
  write(
    'files.share',
    'Let people open a file',
    { path: text, with: list },
    {
      facts: (call) => ({ ...audience(call.with), paths: [call.path], shared: true }),
    },
  ),

  read('chat.read', 'Read a channel or a direct conversation', { channel: text }, { untrusted: true }),
  irreversible('chat.post', 'Post to a channel or a person', { to: text, text }, { facts: ({ to }) => audience([to]) }),
  write(
    'chat.invite',
    'Add someone to a channel',
    { channel: text, email: text },
    {
      facts: ({ channel, email }) => ({ ...audience([email]), subject: channel, shared: true }),
    },
  ),

  read('web.search', 'Search the web', { query: text }, { untrusted: true }),
  read(
    'web.fetch',
    'Fetch a page from any host',
    { url: z.url() },
    {
      untrusted: true,
      facts: (call) => ({ subject: hostOf(call) }),
    },
  ),
  irreversible(
    'web.submit',
    'Submit a form',
    { url: z.url(), fields: z.record(text, text) },
    {
      facts: (call) => ({ subject: hostOf(call), external: true }),
    },
  ),
  irreversible(
    'web.book',
    'Book a table, a room or a ticket',
    { name: text, when: text, amount: dollars.optional() },
    {
      category: 'booking',
      facts: ({ name, amount }) => ({ subject: name, external: true, ...(amount && { amount: usd(amount) }) }),
    },
  ),
];

/**
 * `world.called(name, context)` notes a call and gives its canned result.
 * `world.resultsOf(name, context)` gives all that the caller's scenario has for a read.
 */
export const toolsFor = (world) =>
  declarations(world).map((each) => defineTool({ ...each, apply: (_, context) => world.called(each.name, context) }));
