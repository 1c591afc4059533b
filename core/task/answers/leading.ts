import type { Action } from '../../stored/request.ts';

/** The action that lets things go on, which fewer people may take than a rejection. */
export const leadingAction = ({ actions }: { actions: readonly string[] }): Action =>
  (actions[0] ?? 'approve') as Action;
