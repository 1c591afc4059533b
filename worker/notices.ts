// Sends what the outbox holds. Each channel has a loop of its own, so a dead one holds up neither a task nor another.
import { withinTime } from '../activities/tool-call.ts';
import { complete } from '../core/notice/text.ts';
import type { Channel } from '../core/notice/types.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { abandonNotices, noteSent, noteUnsent, openNotice, takeNotice } from '../ledger/notices.ts';
import { repeat } from './repeat.ts';

const EVERY_MS = 500;
const ABANDON_EVERY_MS = 60_000;
const SEND_MS = 15_000;

export async function sendNotices(ledger: Ledger, publicUrl: string | undefined, signal: AbortSignal): Promise<void> {
  const { log, settings } = ledger;
  const loop = { name: 'Sending notices', log, signal };
  if (settings.channels.length > 0 && publicUrl === undefined)
    log.warn({}, 'Notices will have no link. Set BELAYER_PUBLIC_URL to where people reach the inbox.');
  await Promise.all([
    ...settings.channels.map((channel) => repeat(loop, EVERY_MS, () => sendNext(ledger, channel, publicUrl))),
    repeat(loop, ABANDON_EVERY_MS, async () => {
      for (const { id, channel, tries } of await abandonNotices(ledger))
        log.warn({ notice: id, channel, tries }, 'A notice was given up unsent.');
      return false;
    }),
  ]);
}

/** True if one went out. */
export async function sendNext(ledger: Ledger, channel: Channel, publicUrl: string | undefined): Promise<boolean> {
  const taken = await takeNotice(ledger, channel.name);
  if (!taken) return false;
  const fields = { notice: taken.id, channel: channel.name, tries: taken.tries };
  try {
    const notice = complete(taken.id, openNotice(ledger, taken), publicUrl);
    await withinTime(SEND_MS, (signal) => channel.send(notice, { signal }));
  } catch (error) {
    ledger.log.warn({ ...fields, code: codeOf(error) }, 'A notice could not be sent, and will be tried again.');
    await noteUnsent(ledger, taken);
    return false;
  }
  await noteSent(ledger, taken);
  ledger.log.info(fields, 'notice_sent');
  return true;
}

/** Its message could quote the notice, or an address that is a secret. */
function codeOf(error: unknown): string {
  const { code, name } = (error ?? {}) as { code?: unknown; name?: unknown };
  return (
    [code, name].find((each): each is string => typeof each === 'string' && /^[A-Z]\w{1,40}$/.test(each)) ?? 'unknown'
  );
}
