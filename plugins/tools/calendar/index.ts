import { check } from '../../../core/errors/problem.ts';
import { orRefuse } from '../../../core/errors/refusal.ts';
import type { Pack } from '../../../core/tool/types.ts';
import { named } from '../named.ts';
import { listTool } from './list.ts';
import { optionsSchema, type CalendarOptions } from './options.ts';
import { writeTools } from './write.ts';

export type { CalendarOptions } from './options.ts';

type CalendarTool<Name extends string> =
  | ReturnType<typeof listTool<Name>>
  | ReturnType<typeof writeTools<Name>>[number];

/** The tools `calendar.list`, `create`, `update` and `delete`, for one CalDAV calendar. */
export function calendar<Name extends string = 'calendar'>(
  options: CalendarOptions<Name> = {},
): Pack<CalendarTool<Name>> {
  const settings = named(options, orRefuse(check(optionsSchema, options), 'invalid_config', 'The calendar pack'));
  return [listTool(settings), ...writeTools(settings)];
}
