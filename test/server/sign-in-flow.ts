import { answerOf, browser, type Browser } from './edge.ts';

/** Goes through the provider's pages, and gives the address that it sends the browser back to. */
export async function toCallback(user: Browser, address: string, login: string, alter = (url: string) => url) {
  let url = alter((await user.send(address)).headers.get('location') ?? '');
  const { origin } = new URL(url);
  while (url.startsWith(origin)) {
    let response = await user.send(url);
    if (response.status === 200) response = await user.send(url, { method: 'POST', body: `login=${login}` });
    url = new URL(response.headers.get('location') ?? 'about:blank', url).href;
  }
  return url;
}

/** What the inbox would say after this answer. Empty unless it leads to the page for a failed sign-in. */
export async function failureAfter(user: Browser, response: Response): Promise<string> {
  const { origin, search } = new URL(response.headers.get('location') ?? '');
  if (search !== '?sign-in=failed') return '';
  const { body } = await answerOf(user.send(`${origin}/auth/oidc/failure`));
  return [body.message, body.remedy].join(' ');
}

export async function signIn(url: string, login: string, query = '', user = browser()) {
  const response = await user.send(await toCallback(user, `${url}/auth/oidc${query}`, login));
  return { user, location: response.headers.get('location'), page: await failureAfter(user, response) };
}
