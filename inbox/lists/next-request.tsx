import type { VNode } from 'preact';
import { isAlarm } from '../../core/policy/flags.ts';
import { visibleLine } from '../../core/values/visible.ts';
import { byUrgency } from '../../core/view/queue.ts';
import { useLoad } from '../load.ts';
import { Icon } from '../parts/icon.tsx';
import { lastPlace, PAGE_SIZE } from '../place.ts';
import { requestLink, routeOf } from '../route.ts';
import { client } from '../session.ts';
import { isFiltered, queueFor } from './waiting.tsx';

/** A link to the next request that the viewer can decide, in the order and under the filter of their inbox. */
export function NextRequest({ after }: { after: string }): VNode | null {
  const { address = '#/', size = PAGE_SIZE } = lastPlace('#/') ?? {};
  const { query } = routeOf(address);
  const decided = useLoad(() => client.request(after), after).value;
  const queue = useLoad(() => queueFor(query, size), query, 'poll').value;
  if (!decided || !queue) return null;
  const rest = queue.yours.filter(({ id }) => id !== after);
  // It goes on down the inbox, past what the person has skipped, and from the end back to the top.
  const request =
    rest.find(({ task }) => task === decided.task) ?? rest.find((each) => byUrgency(each, decided) >= 0) ?? rest[0];
  const { yours, totalYours } = queue;
  const left = totalYours === undefined ? `at least ${rest.length}` : totalYours - (yours.length - rest.length);
  const within = isFiltered(query) ? ' under your filter' : '';
  if (!request) return <p class="muted">Nothing else needs you{within}.</p>;
  return (
    <a class="next-request" href={requestLink(request.id)}>
      <span>
        <strong>Next request</strong>{' '}
        <span class="muted">
          ({left} left{within})
        </span>
      </span>
      <span class="entry-title">{visibleLine(request.summary)}</span>
      {request.flags.some(isAlarm) && (
        <span class="entry-flag">
          <Icon name="flag" />
          Flagged
        </span>
      )}
    </a>
  );
}
