import { Readable } from 'node:stream';
import { createTransport, type SendMailOptions } from 'nodemailer';
import { parseConnectionUrl } from 'nodemailer/lib/shared';
import SMTPTransport from 'nodemailer/lib/smtp-transport';
import { NotApplied } from '../../../core/tool/not-applied.ts';

// Well inside the tool's timeout, so that a silent server is a plain failure and not an unknown outcome.
const SETUP_TIMEOUTS_MS = { connectionTimeout: 10_000, greetingTimeout: 10_000 };

export function isSmtpUrl(url: string): boolean {
  return /^smtps?:\/\//.test(url) && Boolean(parseConnectionUrl(url).host);
}

/** One connection and one try. Throws `NotApplied` only if the server cannot have taken the message. */
export async function sendOnce(url: string, mail: SendMailOptions): Promise<{ accepted: string[]; refused: string[] }> {
  // Built by hand, because options in the URL could otherwise choose the pool, which resends, or log the content.
  const transport = createTransport(
    new SMTPTransport({ ...SETUP_TIMEOUTS_MS, ...parseConnectionUrl(url), logger: false }),
  );
  // A broken connection looks the same at every stage. What tells them apart is whether the content was asked for.
  let contentLeft = false;
  async function* watched(content: Readable): AsyncIterable<unknown> {
    contentLeft = true;
    yield* content;
  }
  transport.use('stream', ({ message }, done) => {
    message.processFunc((content) => Readable.from(watched(content), { objectMode: false }));
    done();
  });
  try {
    const { accepted, rejected } = await transport.sendMail({
      ...mail,
      disableFileAccess: true,
      disableUrlAccess: true,
    });
    return { accepted, refused: rejected };
  } catch (cause) {
    const { message, code, responseCode = 0 } = cause as Error & { code?: string; responseCode?: number };
    if (contentLeft && !(code === 'EMESSAGE' && responseCode >= 400)) {
      throw new Error(`The mail server did not confirm the message, and may have sent it: ${message}`, { cause });
    }
    throw new NotApplied(`Nothing was sent: ${message}`, { cause });
  } finally {
    transport.close();
  }
}
