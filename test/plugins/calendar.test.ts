import { afterAll, beforeAll, beforeEach, describe, expect, test, vi } from 'vitest';
import { calendar, type CalendarOptions } from '../../plugins/tools/calendar/index.ts';
import { checkTool, toolCall, toolNamed } from '../../runtime/testing/index.ts';
import { startHttp } from '../support/http.ts';
import { lossyLink } from '../support/lossy-link.ts';
import { startRadicale, type TestCalendar, type TestRadicale } from '../support/radicale.ts';

let server: TestRadicale;
let book: TestCalendar;
beforeAll(async () => void (server = await startRadicale()));
afterAll(() => server.stop());
beforeEach(async () => void (book = await server.newCalendar()));

const tool = (verb: string, options: CalendarOptions = {}) =>
  toolNamed(
    calendar({ url: book.url, timeZone: 'Europe/Paris', organizer: 'ann@example.com', ...options }),
    `calendar.${verb}`,
  );
const call = (verb: string, parameters: object, options?: CalendarOptions) => toolCall(tool(verb, options), parameters);
const list = async (parameters: object) => ((await call('list', parameters).apply()) as { events: object[] }).events;
const stored = async () =>
  Object.values(await book.events())
    .join('')
    .replaceAll('\r\n ', '');

const file = (...events: string[]) =>
  `BEGIN:VCALENDAR\nVERSION:2.0\nPRODID:other\n${events.map((lines) => `BEGIN:VEVENT\nUID:u1\nDTSTAMP:20270101T000000Z\n${lines}\nEND:VEVENT\n`).join('')}END:VCALENDAR\n`;
const ID = 'my lunch@home.ics';
const TIMES = 'DTSTART;TZID=America/New_York:20270308T120000\nDTEND;TZID=America/New_York:20270308T133000';
const LUNCH = file(
  `SUMMARY:Lunch\n${TIMES}\nX-COLOUR:red\nBEGIN:VALARM\nACTION:DISPLAY\nDESCRIPTION:Go\nTRIGGER:-PT5M\nEND:VALARM`,
);
const DINNER = { title: 'Dinner', start: '2027-03-14T19:30' };
const WRITES = [
  ['create', DINNER],
  ['update', { id: ID, title: 'Brunch', location: 'Home' }],
  ['delete', { id: ID }],
] as const;

test.each<readonly [string, object]>([['list', { from: '2027-03-08' }], ...WRITES])(
  'calendar.%s keeps the tool contract',
  async (verb, parameters) => {
    const passed = await checkTool(async () => {
      book = await server.newCalendar();
      if (verb !== 'create') await book.put(ID, LUNCH);
      const editOutside = () =>
        verb === 'delete' ? book.put(ID, LUNCH.replace('Lunch', 'Theirs')) : book.edit(/SUMMARY:\w+/, 'SUMMARY:Theirs');
      return { tool: tool(verb), parameters, observe: () => book.events(), editOutside };
    });
    expect(passed).toContain('apply works');
  },
);

describe.each(WRITES)('calendar.%s', (verb, parameters) => {
  test.each([
    ['reply', 'applied'],
    ['request', 'absent'],
  ] as const)('that loses its %s is sent once, and is %s', async (lost, outcome) => {
    await book.put(ID, LUNCH);
    const before = await stored();
    const link = await lossyLink(book.url, /^(PUT|DELETE) /, lost);
    const step = call(verb, parameters, { url: link.url });
    await expect(step.apply()).rejects.toMatchObject({ name: 'Error' });
    expect(await step.reconcile()).toMatchObject({ outcome });
    expect([link.breaks, (await stored()) === before]).toEqual([1, outcome === 'absent']);
  });
});

describe('a new event', () => {
  test.each([
    [{}, 'Sun 2027-03-14 19:30 to 20:30, Europe/Paris', 'DTSTART:20270314T183000Z'],
    [
      { time_zone: 'America/New_York', end: '2027-03-15 01:00' },
      'Sun 2027-03-14 19:30 to Mon 2027-03-15 01:00, America/New_York',
      'DTSTART:20270314T233000Z',
    ],
    [{ start: '2027-03-14T19:30+05:30' }, 'Sun 2027-03-14 15:00 to 16:00, Europe/Paris', 'DTSTART:20270314T140000Z'],
    [{ start: '2027-03-14' }, 'Sun 2027-03-14, all day', 'DTEND;VALUE=DATE:20270315'],
    [
      { start: '2027-03-27', end: '2027-03-29' },
      'Sat 2027-03-27 to Mon 2027-03-29, all day',
      'DTEND;VALUE=DATE:20270330',
    ],
  ])('with %j is on %s', async (fields, when, line) => {
    const step = call('create', { ...DINNER, ...fields });
    expect((await step.preview()).summary).toBe(`Add the event "Dinner", ${when}`);
    await step.apply();
    expect(await stored()).toContain(line);
  });

  test.each([
    [{ start: '2027-03-28T02:30' }, 'The clocks skip this time'],
    [{ start: '2027-10-31T02:30' }, 'Add +02:00 or +01:00'],
    [{ start: '2027-02-30' }, 'no such date'],
    [{ start: '03/04/2027' }, 'not a date or a time'],
    [{ end: '2027-03-14T19:00' }, 'must end after it starts'],
    [{ end: '2027-03-15' }, 'two days or two times'],
    [{ time_zone: 'Paris' }, 'not a time zone'],
    [{ title: 'A\r\nATTENDEE:mailto:x@example.com' }, 'one line'],
    [{ attendees: ['sam'] }, 'not an e-mail address'],
  ])('with %j is refused', (fields, message) => {
    expect(() => call('create', { ...DINNER, ...fields })).toThrow(message);
  });

  test('needs a zone for a local time, and an organizer for an invitation', () => {
    const bare = () =>
      call('create', { ...DINNER, attendees: ['sam@example.com'] }, { timeZone: undefined, organizer: undefined });
    expect(bare).toThrow(/has no time zone.*\n.*needs an organizer/);
  });

  test('keeps text that looks like iCalendar or XML as text', async () => {
    const text = {
      title: '<b> & a;b,c 🍝',
      description: `x\nEND:VEVENT\nATTENDEE:mailto:x@example.com\n${'é🍝'.repeat(60)}`,
    };
    const step = call('create', { ...DINNER, ...text });
    await step.apply();
    expect(await list({ from: '2027-03-14' })).toMatchObject([{ ...text, attendees: [] }]);
    await step.undo(null);
    expect(await book.events()).toEqual({});
  });
});

describe('who is affected', () => {
  test('is nobody for a private event, and is declared for a shared calendar or an invitation', () => {
    expect(call('create', DINNER).facts()).toEqual({});
    expect(call('create', DINNER, { shared: true }).facts()).toEqual({ shared: true });
    expect(call('create', { ...DINNER, attendees: ['Sam@Example.com'] }).facts()).toEqual({
      external: true,
      recipients: ['sam@example.com'],
    });
  });

  test('is looked up for a change, counting those who are taken off', async () => {
    const people =
      'ORGANIZER:mailto:ann@example.com\nATTENDEE:mailto:jo@example.com\nATTENDEE:mailto:al@example.com\nATTENDEE;PARTSTAT=ACCEPTED:MAILTO:Sam@example.com';
    await book.put(ID, file(`SUMMARY:Lunch\n${TIMES}\nSEQUENCE:4\n${people}`));
    const recipients = ['jo@example.com', 'al@example.com', 'sam@example.com'];
    expect((await call('delete', { id: ID }).preview()).facts).toEqual({
      external: true,
      recipients,
      subject: 'Lunch',
    });
    const step = call('update', { id: ID, attendees: ['sam@example.com', 'kim@example.com'] });
    expect((await step.preview()).facts?.recipients).toEqual([...recipients, 'kim@example.com']);
    await step.apply();
    expect(await list({ from: '2027-03-08' })).toMatchObject([{ attendees: ['sam@example.com', 'kim@example.com'] }]);
    expect(await stored()).toMatch(/PARTSTAT=ACCEPTED[^]*SEQUENCE:5/);
    await step.undo();
    expect(await stored()).toMatch(/jo@example.com[^]*SEQUENCE:6/);
  });
});

test("a person's address may be in EMAIL, beside an id of the server's", async () => {
  const people = [
    'ORGANIZER;EMAIL=ann@example.com:/1234/principal/',
    'ATTENDEE;EMAIL=ann@example.com:/1234/principal/',
    'ATTENDEE;EMAIL=Sam@example.com;PARTSTAT=ACCEPTED:urn:uuid:5678',
    'ATTENDEE;EMAIL=jo@example.com:mailto:relay@example.net',
  ];
  await book.put(ID, file(`SUMMARY:Lunch\n${TIMES}\n${people.join('\n')}`));
  expect(await list({ from: '2027-03-08' })).toMatchObject([
    { attendees: ['ann@example.com', 'sam@example.com', 'jo@example.com'] },
  ]);
  const step = call('update', { id: ID, attendees: ['sam@example.com'] });
  expect((await step.preview()).facts?.recipients).toEqual(['sam@example.com', 'jo@example.com', 'relay@example.net']);
  await step.apply();
  expect((await stored()).match(/^ATTENDEE.*/gm)).toEqual(people.slice(1, 3));
});

describe('on a server that rewrites events and gives no ETag for a write', () => {
  /** Radicale behind a proxy that does so. `afterPut` runs before the write is answered. */
  async function rewriting(afterPut?: () => Promise<unknown>): Promise<CalendarOptions> {
    const real = new URL(book.url);
    const { url } = await startHttp(async ({ method, url: path, headers, body }, response) => {
      const passed = Object.entries(headers).filter(([name]) => /^(authorization|depth|if-|content-type)/.test(name));
      const rewritten = body.includes('X-SERVER')
        ? body
        : body
            .replace(
              'END:VEVENT',
              'STATUS:CONFIRMED\r\nX-SERVER:1\r\nBEGIN:VALARM\r\nACTION:AUDIO\r\nTRIGGER:-PT9M\r\nEND:VALARM\r\n$&',
            )
            .replaceAll(/(DTSTART|DTEND):(\w+)Z/g, '$1;TZID=Atlantic/Reykjavik:$2')
            .replace(':mailto:sam@example.com', ';EMAIL=sam@example.com:urn:uuid:5678');
      const reply = await fetch(real.origin + path, {
        method,
        headers: passed as [string, string][],
        body: rewritten || undefined,
      });
      if (method === 'PUT') await afterPut?.();
      const told = [...reply.headers].filter(
        ([name]) => name === 'content-type' || (name === 'etag' && method === 'GET'),
      );
      response.writeHead(reply.status, Object.fromEntries(told)).end(await reply.text());
    });
    return { url: book.url.replace(real.host, new URL(url).host) };
  }

  test('several changes roll back in turn', async () => {
    const options = await rewriting();
    const create = call('create', { ...DINNER, attendees: ['sam@example.com'] }, options);
    const { id } = (await create.apply()) as { id: string };
    const later = [call('update', { id, start: '2027-03-15T12:00' }, options), call('delete', { id }, options)];
    for (const step of later) await step.apply();
    for (const step of [...later.toReversed(), create]) await step.undo();
    expect(await book.events()).toEqual({});
  });

  test.each(WRITES.slice(0, 2))('a %s whose reply is lost is found, and undone', async (verb, parameters) => {
    await book.put(ID, LUNCH);
    const link = await lossyLink((await rewriting()).url ?? '', /^PUT /, 'reply');
    const step = call(verb, parameters, { url: link.url });
    await expect(step.apply()).rejects.toMatchObject({ name: 'Error' });
    const { outcome, result } = (await step.reconcile()) as { outcome: string; result: object };
    expect(outcome).toBe('applied');
    // The link loses the reply to every write, so the undo of an update is only seen at the server.
    await step.undo(result).catch(() => {});
    expect(await list({ from: '2027-03-01', to: '2027-03-31' })).toMatchObject([{ title: 'Lunch', location: '' }]);
  });

  test('an edit is kept, whether it comes before the event is read back or later', async () => {
    const early = call('create', DINNER, await rewriting(() => book.edit('Dinner', 'Theirs')));
    await early.apply();
    await expect(early.undo()).rejects.toThrow('Someone has edited');
    const late = call('create', DINNER, await rewriting());
    await late.apply();
    await book.edit('-PT9M', '-PT1H');
    await expect(late.undo()).rejects.toThrow('Someone has edited');
  });
});

describe('an update', () => {
  beforeEach(() => book.put(ID, LUNCH));

  test('shows before and after, and keeps the length and all it was not asked to change', async () => {
    const step = call('update', { id: ID, start: '2027-03-09T12:00' });
    expect((await step.preview()).details).toEqual([
      { label: 'Title', value: 'Lunch' },
      { label: 'When, before', value: 'Mon 2027-03-08 18:00 to 19:30, Europe/Paris' },
      { label: 'When, after', value: 'Tue 2027-03-09 12:00 to 13:30, Europe/Paris' },
    ]);
    await step.apply();
    expect(await stored()).toMatch(
      /DTEND:20270309T123000Z[^]*X-COLOUR:red[^]*TRIGGER:-PT5M|DTEND:20270309T123000Z[^]*TRIGGER:-PT5M[^]*X-COLOUR:red/,
    );
  });

  test('yields to an edit made after the preview, and to one made just before the write', async () => {
    const early = call('update', { id: ID, title: 'Ours' });
    await early.preview();
    await book.edit('Lunch', 'Theirs');
    await expect(early.apply()).rejects.toThrow('after the preview');
    const late = toolCall(tool('update'), { id: ID, title: 'Ours' }, { onSave: () => book.edit('Theirs', 'Later') });
    await expect(late.apply()).rejects.toMatchObject({ name: 'NotApplied', message: expect.stringContaining('412') });
    expect(await stored()).toContain('SUMMARY:Later');
  });

  test('is not undone once someone has deleted the event', async () => {
    const step = call('update', { id: ID, title: 'Ours' });
    await step.apply();
    await book.remove(ID);
    await expect(step.undo()).rejects.toThrow('Someone has deleted the event');
  });

  test.each([
    ['..', "not an event's id"],
    ['../other/a.ics', "not an event's id"],
    ['gone.ics', 'no such event'],
  ])('of %s is refused', async (id, message) => {
    await expect(async () => call('update', { id, title: 'x' }).preview()).rejects.toThrow(message);
  });
});

test('several changes to one invitation roll back in turn', async () => {
  const create = call('create', { ...DINNER, attendees: ['sam@example.com'] });
  const { id } = (await create.apply()) as { id: string };
  const later = [call('update', { id, start: '2027-03-15' }), call('delete', { id })];
  for (const step of later) await step.apply();
  for (const step of [...later.toReversed(), create]) await step.undo();
  expect(await book.events()).toEqual({});
});

test('an edit made between a lost reply and reconcile is not taken for ours', async () => {
  const step = call('create', DINNER);
  await step.apply();
  await book.edit('Dinner', 'Theirs');
  const { result } = (await step.reconcile()) as { result: { id: string } };
  await expect(step.undo(result)).rejects.toThrow('Someone has edited the event');
});

describe('a list', () => {
  test('gives each occurrence of a series across a clock change, with its exceptions', async () => {
    const zone = 'TZID=America/New_York';
    await book.put(
      ID,
      file(
        `SUMMARY:Lunch\n${TIMES}\nRRULE:FREQ=WEEKLY\nEXDATE;${zone}:20270322T120000`,
        `SUMMARY:Moved\nRECURRENCE-ID;${zone}:20270405T120000\nDTSTART:20270401T100000Z\nDURATION:PT1H`,
      ),
    );
    expect(await list({ from: '2027-03-01', to: '2027-04-06' })).toMatchObject([
      { id: ID, start: '2027-03-08T18:00:00+01:00', end: '2027-03-08T19:30:00+01:00', repeats: true },
      { start: '2027-03-15T17:00:00+01:00' },
      { start: '2027-03-29T18:00:00+02:00' },
      { title: 'Moved', start: '2027-04-01T12:00:00+02:00', end: '2027-04-01T13:00:00+02:00' },
    ]);
    expect(await call('list', { from: '2027-03-01', to: '2027-04-06', limit: 1 }).apply()).toMatchObject({
      truncated: true,
    });
    await expect(call('update', { id: ID, start: '2027-03-09T12:00' }).preview()).rejects.toThrow('This event repeats');
  });

  test.each(['Pacific/Auckland', 'America/Los_Angeles'])('keeps a whole day on its date in %s', async (zone) => {
    await call('create', { title: 'Holiday', start: '2027-03-14' }).apply();
    const days = await Promise.all(['13', '14', '15'].map((day) => list({ from: `2027-03-${day}`, time_zone: zone })));
    expect(days).toMatchObject([[], [{ start: '2027-03-14', end: '2027-03-14', all_day: true }], []]);
  });

  test('names an event whose dates are too many to work out, and goes on', async () => {
    // Canned, because Radicale itself would follow such a rule for minutes.
    const entries = [
      ['endless', '\nRRULE:FREQ=SECONDLY'],
      ['lunch', ''],
    ].map(
      ([name, rule]) =>
        `<response><href>/${name}.ics</href><propstat><prop><resourcetype><calendar/></resourcetype>
        <calendar-data><![CDATA[${file(`SUMMARY:${name}\n${TIMES}${rule}`)}]]></calendar-data></prop></propstat></response>`,
    );
    const { url } = await startHttp((_request, response) =>
      response.writeHead(207, { 'content-type': 'text/xml' }).end(`<multistatus>${entries.join('')}</multistatus>`),
    );
    expect(await call('list', { from: '2027-03-08' }, { url }).apply()).toMatchObject({
      events: [{ title: 'lunch' }],
      unreadable: ['endless.ics'],
    });
  });

  test('places a time without a zone in the zone asked for', async () => {
    await book.put(ID, file('SUMMARY:Run\nDTSTART:20270314T070000'));
    expect(await list({ from: '2027-03-14', time_zone: 'Asia/Tokyo' })).toMatchObject([
      { start: '2027-03-14T07:00:00+09:00' },
    ]);
  });
});

test('a wrong password, a URL that is no calendar and a missing URL are named', async () => {
  const preview = (options: CalendarOptions) => call('create', DINNER, options).preview();
  await expect(preview({ password: 'wrong' })).rejects.toThrow('Check the user name and the password');
  await expect(preview({ url: new URL('..', book.url).href })).rejects.toThrow(
    /^http:\/\/127.* is not a calendar. Use one of these: http/,
  );
  vi.stubEnv('CALDAV_URL', undefined);
  await expect(preview({ url: undefined })).rejects.toThrow('set CALDAV_URL');
});
