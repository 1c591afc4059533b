import type { NoticeKind } from '../channel/types.ts';

/** Of the notices that wait for a channel, those with the lowest number go first. The numbers are stored. */
export const URGENCY: Record<NoticeKind, number> = {
  breaker: 0,
  attention: 0,
  staged: 1,
  flagged: 1,
  request: 2,
  escalation: 2,
  reminder: 3,
  announced: 3,
  ended: 3,
};
