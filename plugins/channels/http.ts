// What the channels that speak HTTP share. An address may be a secret, so no message holds more of it than the host.
import { z } from 'zod';

export const urlSchema = z
  .string({ error: 'The address is missing.\nSet the environment variable that it comes from.' })
  .transform((text, context) => {
    const url = URL.canParse(text) ? new URL(text) : undefined;
    if (url && /^https?:$/.test(url.protocol) && url.username === '' && url.password === '') return url;
    context.addIssue('This is not an HTTP address.\nWrite one such as https://example.com/hook, with no password.');
    return z.NEVER;
  });

/** Gives the status. A redirect is not followed: the notice goes only where the config says. */
export async function statusOf(url: URL, request: RequestInit): Promise<number> {
  try {
    const response = await fetch(url, { ...request, redirect: 'manual' });
    await response.body?.cancel();
    return response.status;
  } catch (error) {
    const { cause, name } = error as Error;
    const code = (cause as { code?: string } | undefined)?.code ?? name;
    throw Object.assign(new Error(`${url.host} gave no answer (${code}). Check the address.`), { code });
  }
}

export function refusedBy(url: URL, status: number): Error {
  const message = `${url.host} answered ${status}. Check the address, and the receiver's log.`;
  return Object.assign(new Error(message), { code: `HTTP_${status}` });
}

export async function postJson(url: URL, body: string, signal: AbortSignal, more: object = {}): Promise<void> {
  const headers = { 'content-type': 'application/json', 'user-agent': 'belayer', ...more };
  const status = await statusOf(url, { method: 'POST', headers, body, signal });
  if (status >= 300) throw refusedBy(url, status);
}
