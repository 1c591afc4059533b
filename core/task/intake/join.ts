import type { Revision } from '../revision.ts';
import type { Parent } from '../types.ts';

/** A follower that is dropped still learns of the task's end, from a timer of its own. */
const MOST_FOLLOWERS = 16;

/** Notes a follower, to be woken when the task ends. One that comes after the end has nothing to wait for. */
export function join(revision: Revision, follower: Parent['followers'][number]): void {
  const { parent, stage } = revision.task;
  if (!parent || stage === 'ended' || parent.followers.some(({ id }) => id === follower.id)) return;
  revision.set({ parent: { ...parent, followers: [...parent.followers, follower].slice(-MOST_FOLLOWERS) } });
}
