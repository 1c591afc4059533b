// Links into the inbox. The place is in the fragment, which no server is sent, so whoever fetches one gets an empty shell.

export function linkTo(publicUrl: string, page: 'tasks' | 'requests' | 'breakers', id?: string): string {
  return `${publicUrl.replace(/\/+$/, '')}/#/${page}${id === undefined ? '' : `/${encodeURIComponent(id)}`}`;
}
