import { useEffect, useState } from 'preact/hooks';

export type Query = Partial<Record<string, string>>;

/** `#/tasks/T-9?user=ann` is the page `tasks`, the id `T-9` and a query. */
export interface Route {
  page: string;
  id: string;
  query: Query;
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

export function routeOf(address: string): Route {
  const [, page = '', id = '', query] = /^#\/([^/?]*)\/?([^?]*)\??(.*)$/.exec(address) ?? [];
  return { page, id: decoded(id), query: Object.fromEntries(new URLSearchParams(query)) };
}

const currentRoute = (): Route => routeOf(location.hash);

export function useRoute(): Route {
  const [route, setRoute] = useState(currentRoute);
  useEffect(() => {
    const update = (): void => setRoute(currentRoute());
    addEventListener('hashchange', update);
    update();
    return () => removeEventListener('hashchange', update);
  }, []);
  return route;
}

export const taskLink = (id: string): string => `#/tasks/${encodeURIComponent(id)}`;
export const requestLink = (id: string): string => `#/requests/${encodeURIComponent(id)}`;

export function pageLink(page: string, query: Query): string {
  const search = new URLSearchParams(Object.entries(query).flatMap(([name, value]) => (value ? [[name, value]] : [])));
  return `#/${page}${search.size > 0 ? `?${search.toString()}` : ''}`;
}
