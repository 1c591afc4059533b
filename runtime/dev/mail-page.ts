import { Hono } from 'hono';
import { html } from 'hono/html';
import { visible, visibleLine } from '../../core/values/visible.ts';
import { LOOPBACK } from '../process/ports.ts';
import { listMail, sourceOf, type CaughtMail } from './mail-store.ts';

type Html = ReturnType<typeof html>;

/** The page and the JSON that show caught mail. */
export function mailSite(folder: string): Hono {
  return new Hono()
    .use(async (context, next) => {
      // There is no login, so a web page must not get in by pointing a name of its own at this machine.
      const { hostname } = new URL(context.req.url);
      if (hostname !== LOOPBACK && hostname !== 'localhost') return context.text(`Open this at ${LOOPBACK}.`, 403);
      context.header('Content-Security-Policy', "default-src 'none'; style-src 'unsafe-inline'");
      context.header('X-Content-Type-Options', 'nosniff');
      return next();
    })
    .get('/', (context) => context.html(page(listMail(folder))))
    .get('/messages', (context) => context.json({ items: listMail(folder) }))
    .get('/messages/:id/source', async (context) => {
      const source = await sourceOf(folder, context.req.param('id'));
      return source ? context.text(source.toString()) : context.notFound();
    });
}

function page(messages: CaughtMail[]): Html {
  return html`<!doctype html>
    <html lang="en">
      <meta charset="utf-8" />
      <meta name="viewport" content="width=device-width" />
      <meta name="color-scheme" content="light dark" />
      <title>Caught mail</title>
      <style>
        body {
          font:
            16px/1.5 system-ui,
            sans-serif;
          max-width: 48rem;
          margin: 2rem auto;
          padding: 0 1rem;
          overflow-wrap: anywhere;
        }
        article {
          border-top: 1px solid gray;
          padding-bottom: 1rem;
        }
        dl {
          display: grid;
          grid-template-columns: max-content 1fr;
          column-gap: 1rem;
        }
        pre {
          white-space: pre-wrap;
        }
      </style>
      <h1>Caught mail</h1>
      <p>${messages.length === 0 ? 'Nothing yet.' : 'Newest first.'} Mail sent here never leaves this machine.</p>
      ${messages.map(article)}
    </html>`;
}

function article(mail: CaughtMail): Html {
  const fields = Object.entries({
    From: mail.from,
    To: mail.to,
    Cc: mail.cc,
    Envelope: mail.recipients.join(', '),
    Received: mail.received_at,
    Attachments: mail.attachments.map(({ filename, size }) => `${filename} (${size} bytes)`).join(', '),
  }).filter(([, value]) => value !== '');
  return html`<article>
    <h2>${visibleLine(mail.subject) || '(no subject)'}</h2>
    <dl>
      ${fields.map(
        ([label, value]) =>
          html`<dt>${label}</dt>
            <dd>${visibleLine(value)}</dd>`,
      )}
    </dl>
    <pre>${visible(mail.text)}</pre>
    <a href="/messages/${mail.id}/source">Source</a>
  </article>`;
}
