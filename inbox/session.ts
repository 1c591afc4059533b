import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import { connect, type Client } from '../client/index.ts';
import { refusalIn, VIA_HEADER } from '../client/wire.ts';
import { BelayerError, refuse, type Refusal } from '../core/errors/refusal.ts';

export interface Principal {
  id: string;
  kind: 'person' | 'service' | 'agent';
  roles: string[];
  has_totp: boolean;
  method: 'token' | 'oidc';
}

interface Session {
  principal: Principal | null;
  oidc: boolean;
  temporal_ui: string | null;
}

/** The folder that the page came from, so that a proxy may serve it under a path. */
const BASE = new URL('.', location.href).href;

export const client: Client = connect({ url: BASE, via: 'inbox' });

let skewMs = 0;

/** The time on the server, by which windows end and requests expire. */
export const serverNow = (): number => Date.now() + skewMs;

async function auth(path: string, body?: object): Promise<Response> {
  const headers = { 'content-type': 'application/json', [VIA_HEADER]: 'inbox' };
  const response = await fetch(`${BASE}auth/${path}`, {
    cache: 'no-store',
    ...(body && { method: 'POST', headers, body: JSON.stringify(body) }),
  }).catch(() => undefined);
  if (response?.ok) return response;
  const problem = refusalIn(await response?.json().catch(() => undefined));
  if (problem) throw new BelayerError(problem);
  return refuse('unavailable', 'The server does not answer.', 'Check your connection, and that Belayer is running.');
}

export async function readSession(): Promise<Session> {
  const response = await auth('session');
  // The header is cut to the second, so a smaller difference says nothing.
  const difference = Date.parse(response.headers.get('date') ?? '') + 500 - Date.now();
  skewMs = Math.abs(difference) > 2000 ? difference : 0;
  return (await response.json()) as Session;
}

export const signIn = (token: string): Promise<unknown> => auth('token', { token });
export const signOut = (): Promise<unknown> => auth('sign-out', {});

/** Why the last sign-in with the provider failed, if one has in the last minutes. */
export async function readProviderFailure(): Promise<Refusal | null> {
  return (await (await auth('oidc/failure')).json()) as Refusal | null;
}

const LAST_PAGE = 'belayer:last-page';

/**
 * The page that the address names or, failing that, the last one that this tab was at. A sign-in link names none, and
 * neither does the way back from a sign-in with the provider that took too long.
 */
export function wantedPage(): string {
  const named = location.hash.startsWith('#/') ? location.hash : undefined;
  try {
    if (named) sessionStorage.setItem(LAST_PAGE, named);
    return sessionStorage.getItem(LAST_PAGE) ?? '#/';
  } catch {
    // This browser keeps nothing.
    return named ?? '#/';
  }
}

/** Loads the inbox afresh at the page that the sign-in was for. */
export const enterInbox = (): void => location.replace(BASE + wantedPage());

/** Takes the token of a sign-in link out of the address, and so out of the browser's history. */
export function takeLinkToken(): string | null {
  const token = new URLSearchParams(location.hash.slice(1)).get('token');
  if (token === null || location.hash.startsWith('#/')) return null;
  location.replace(wantedPage());
  return token;
}

interface Trip {
  /** Demands a new login of the same person. */
  again: boolean;
  otherAccount?: boolean;
  returnTo: string;
}

/** Leads to the identity provider, and back to a route of this application. */
export function providerLink({ again, otherAccount, returnTo }: Trip): string {
  const demands = { ...(again && { reauth: '1' }), ...(otherAccount && { account: 'other' }) };
  return `${BASE}auth/oidc?${new URLSearchParams({ return_to: returnTo, ...demands }).toString()}`;
}

export const SIGNED_OUT = 'belayer:signed-out';

/** What went wrong, in words for the page. A session that has ended leads to the sign-in page. */
export function refusalOf(error: unknown): Refusal {
  if (!(error instanceof BelayerError)) {
    return { code: 'internal', message: String(error), remedy: 'Reload the page to see where things stand.' };
  }
  if (error.code === 'unauthenticated') dispatchEvent(new Event(SIGNED_OUT));
  return error.refusal;
}

type SignedIn = Session & { principal: Principal };

export const SessionContext = createContext<SignedIn | null>(null);

export function useSession(): SignedIn {
  const session = useContext(SessionContext);
  if (session === null) throw new Error('This page needs a session.');
  return session;
}
