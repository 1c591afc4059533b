import { check } from '../../../core/errors/problem.ts';
import { orRefuse } from '../../../core/errors/refusal.ts';
import type { Tool } from '../../../core/tool/types.ts';
import { listTool } from './list.ts';
import { optionsSchema, type CalendarOptions } from './options.ts';
import { writeTools } from './write.ts';

export type { CalendarOptions } from './options.ts';

/** The tools `calendar.list`, `create`, `update` and `delete`, for one CalDAV calendar. */
export function calendar(options: CalendarOptions = {}): Tool[] {
  const settings = orRefuse(check(optionsSchema, options), 'invalid_config', 'The calendar pack');
  return [listTool(settings), ...writeTools(settings)];
}
