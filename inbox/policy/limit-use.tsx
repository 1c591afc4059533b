import type { ComponentChildren, VNode } from 'preact';
import type { LimitUse, LimitView } from '../../core/api/policy-views.ts';
import { describeUse } from '../../core/view/policy-words.ts';
import { percent } from '../../core/view/words.ts';
import { pageLink, taskLink } from '../route.ts';

/** What a task is named if its submitter gave no id. Its session then has the same name. */
const RANDOM_ID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;

function ownerOf(per: LimitView['per'], { owner, user }: LimitUse): ComponentChildren {
  if (owner === null) return 'Everyone together';
  if (per === 'agent') return owner;
  const href = per === 'task' ? taskLink(owner) : pageLink('tasks', { [per]: owner });
  return (
    <>
      <a href={href}>{per !== 'user' && RANDOM_ID.test(owner) ? `A ${per}` : owner}</a>
      {user !== null && ` of ${user}`}
    </>
  );
}

/** For each owner a bar, solid for what is spent and hatched for what is reserved, and the same in words. */
export function Uses({ title, per, uses }: { title: string; per: LimitView['per']; uses: LimitUse[] }): VNode {
  return (
    <div class="uses">
      <h3>{title}</h3>
      <ol>
        {uses.map((use) => (
          <li key={use.owner}>
            <span>{ownerOf(per, use)}</span>
            <strong>{percent(use.share)}</strong>
            <span class={`meter ${use.share >= 1 ? 'bad' : use.share >= 0.8 ? 'warn' : 'info'}`} aria-hidden="true">
              <i style={{ width: `${use.spent_share * 100}%` }} />
              <i class="reserved" style={{ width: `${use.reserved_share * 100}%` }} />
            </span>
            <span class="muted">{describeUse(use)}</span>
          </li>
        ))}
      </ol>
    </div>
  );
}
