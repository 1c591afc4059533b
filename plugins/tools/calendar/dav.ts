import { unescape } from 'node:querystring';
import { NotApplied } from '../../../core/tool/not-applied.ts';
import { isObject } from '../../../core/values/json.ts';
import { exchange, fetchOnce } from '../exchange.ts';
import { beforeEffect } from '../precondition.ts';
import { davRequest } from './libraries.ts';
import { isCalendarUrl, URL_FORM, type Settings } from './options.ts';

export type Stored = { text: string; etag: string };

export interface Collection {
  /** Throws unless the URL is a calendar's. */
  verify(): Promise<void>;
  /** Every event with an occurrence between the two instants. */
  search(from: number, to: number): Promise<{ id: string; text: string }[]>;
  read(id: string): Promise<Stored | null>;
  /** Replaces the version `etag`, where null stands for no event. Gives the new ETag, if there is a strong one. */
  write(id: string, etag: string | null, text: string | null): Promise<string | null>;
}

const NAMESPACES = 'xmlns:d="DAV:" xmlns:c="urn:ietf:params:xml:ns:caldav"';

function refusal(status: number): NotApplied {
  const hints: Record<number, string> = {
    401: 'Check the user name and the password.',
    403: 'Check that this account may use the calendar.',
    404: "Check the calendar's URL.",
    412: 'Someone changed the event a moment ago, and their version was kept.',
  };
  const hint =
    status >= 300 && status < 400 ? 'Redirects are not followed: give the final URL.' : (hints[status] ?? '');
  return new NotApplied(`The calendar server answered ${status}. ${hint}`.trim(), {
    retryable: status === 429 || status >= 500,
  });
}

export function collectionOf(settings: Settings, signal: AbortSignal): Collection {
  const given = settings.url || process.env.CALDAV_URL || '';
  if (!isCalendarUrl(given)) {
    throw new NotApplied(`No calendar is set. Give calendar() a url, or set CALDAV_URL, as ${URL_FORM}.`);
  }
  const { origin, pathname, username, password } = new URL(given);
  const base = `${origin}${pathname.replace(/\/?$/, '/')}`;
  const login = `${settings.username ?? unescape(username)}:${settings.password ?? unescape(password)}`;
  const auth: Record<string, string> =
    login === ':' ? {} : { authorization: `Basic ${Buffer.from(login).toString('base64')}` };
  const urlOf = (id: string): URL => new URL(base + encodeURIComponent(id).replaceAll('%40', '@'));

  async function ask(method: 'PROPFIND' | 'REPORT', depth: string, body: string): ReturnType<typeof davRequest> {
    const init = { method, headers: { ...auth, depth }, body };
    const found = await beforeEffect(
      () => davRequest({ url: base, init, convertIncoming: false, fetch: fetchOnce(signal) }),
      { retryable: true },
    );
    // The library answers an error, and a body that it cannot parse, with one entry that holds the raw text.
    const failed = found.find(({ raw }) => typeof raw === 'string');
    if (failed)
      throw failed.ok
        ? new NotApplied("The server does not speak CalDAV. Check the calendar's URL.")
        : refusal(failed.status);
    return found;
  }

  async function calendarsAt(depth: string): Promise<string[]> {
    const found = await ask(
      'PROPFIND',
      depth,
      `<d:propfind ${NAMESPACES}><d:prop><d:resourcetype/></d:prop></d:propfind>`,
    );
    return found
      .filter(({ props }) => isObject(props?.resourcetype) && 'calendar' in props.resourcetype)
      .map(({ href = '' }) => new URL(href, base).href);
  }

  return {
    async verify() {
      if ((await calendarsAt('0')).length > 0) return;
      const inside = await calendarsAt('1');
      const remedy = inside.length > 0 ? `Use one of these: ${inside.join(', ')}` : "Give one calendar's own URL.";
      throw new NotApplied(`${base} is not a calendar. ${remedy}`);
    },
    async search(from, to) {
      const stamp = (ms: number): string => new Date(ms).toISOString().replaceAll(/[-:]|\.\d+/g, '');
      const found = await ask(
        'REPORT',
        '1',
        `<c:calendar-query ${NAMESPACES}><d:prop><c:calendar-data/></d:prop><c:filter>
          <c:comp-filter name="VCALENDAR"><c:comp-filter name="VEVENT">
            <c:time-range start="${stamp(from)}" end="${stamp(to)}"/>
          </c:comp-filter></c:comp-filter></c:filter></c:calendar-query>`,
      );
      return found.flatMap(({ href = '', props }) => {
        const data: unknown = props?.calendarData;
        const text = isObject(data) ? data._cdata : data;
        return typeof text === 'string' ? { id: unescape(href.split('/').at(-1) ?? ''), text } : [];
      });
    },
    async read(id) {
      const reply = await beforeEffect(() => exchange(urlOf(id), { method: 'GET', headers: auth, signal }), {
        retryable: true,
      });
      if (reply.status === 404 || reply.status === 410) return null;
      if (reply.status !== 200) throw refusal(reply.status);
      if (reply.truncated) throw new NotApplied('The event is too large to change.');
      const { etag } = reply.headers;
      if (!etag || etag.startsWith('W/')) {
        throw new NotApplied(
          'The server gives no strong ETag, so a change could overwrite another. Check any proxy before it.',
        );
      }
      return { text: reply.body.toString(), etag };
    },
    async write(id, etag, text) {
      const headers = {
        ...auth,
        ...(etag === null ? { 'if-none-match': '*' } : { 'if-match': etag }),
        ...(text !== null && { 'content-type': 'text/calendar; charset=utf-8' }),
      };
      const method = text === null ? 'DELETE' : 'PUT';
      const reply = await exchange(urlOf(id), { method, headers, body: text ?? undefined, signal });
      if (reply.status >= 500)
        throw new Error(`The calendar server answered ${reply.status}, and may have made the change.`);
      if (reply.status >= 300) throw refusal(reply.status === 404 && etag !== null ? 412 : reply.status);
      const { etag: written } = reply.headers;
      return text === null || !written || written.startsWith('W/') ? null : written;
    },
  };
}
