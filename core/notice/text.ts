import type { Notice } from '../channel/types.ts';
import type { Composed } from '../stored/notice.ts';
import { absolute } from '../values/time.ts';
import { linkTo } from '../view/link.ts';

function urlOf({ request, task }: Composed, publicUrl: string): string {
  if (request !== null) return linkTo(publicUrl, 'requests', request);
  return task === null ? linkTo(publicUrl, 'breakers') : linkTo(publicUrl, 'tasks', task);
}

/** The tier and the times, in fixed words. */
export function factsOf({ tier, expires_at, runs_at }: Pick<Composed, 'tier' | 'expires_at' | 'runs_at'>): string {
  return [
    tier !== null && `Tier ${tier}.`,
    expires_at !== null && `It expires at ${absolute(expires_at)}.`,
    runs_at !== null && `It runs at ${absolute(runs_at)}, unless someone cancels.`,
  ]
    .filter(Boolean)
    .join(' ');
}

export function complete(id: string, notice: Composed, publicUrl: string | undefined): Notice {
  const url = publicUrl === undefined ? null : urlOf(notice, publicUrl);
  // A bar sets content off, so that it cannot pass for a line of the notice.
  const content = [notice.summary, ...notice.warnings.map((warning) => `Warning: ${warning}`)];
  const blocks = [
    notice.title,
    content.map((each) => `| ${each}`).join('\n'),
    factsOf(notice),
    url === null ? 'Look at it in the inbox, or with the belayer command.' : `Open it in the inbox:\n${url}`,
  ];
  return { id, ...notice, end: notice.end ?? null, url, text: blocks.filter(Boolean).join('\n\n') };
}
