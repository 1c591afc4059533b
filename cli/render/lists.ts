import type { AuditRecord } from '../../core/api/audit.ts';
import type { RequestSummary, TaskSummary } from '../../core/api/summaries.ts';
import type { ToolView } from '../../core/api/views.ts';
import { isAlarm } from '../../core/policy/flags.ts';
import { isJsonObject } from '../../core/values/json.ts';
import { absolute, relative } from '../../core/values/time.ts';
import { visibleLine } from '../../core/values/visible.ts';
import { describeActor, describeRecord, remarksOn } from '../../core/view/history.ts';
import { describeVotes } from '../../core/view/queue.ts';
import { REQUEST_TITLES, untilOf } from '../../core/view/words.ts';
import { blocks, fields, indent, pad, para, prose, table, widest, type Line } from './layout.ts';
import { bold, dim, red, yellow } from './paint.ts';
import { countsText } from './set.ts';
import { taskStatus } from './task.ts';

/** Each row of a table, followed by a line of its own for the text that would not fit beside an id. */
function withCaptions([head = '', ...rows]: Line[], captions: string[]): Line[] {
  return [head, ...rows.flatMap((row, i) => (captions[i] ? [row, para(captions[i], '  ')] : [row]))];
}

function waitOf(task: TaskSummary): string | null {
  const { held_up: held, request } = task;
  if (held === null) return request && dim(`Waits for a person: ${REQUEST_TITLES[request.kind].toLowerCase()}.`);
  return dim(visibleLine(held.message) + (held.until === null ? '' : ` ${untilOf(task)} ${relative(held.until)}.`));
}

export function taskListLines(tasks: TaskSummary[]): Line[] {
  const rows = tasks.map(({ id, status, partial, all_undone, counts, user, created_at: created }) => [
    bold(id),
    taskStatus({ status, partial, all_undone }),
    `${counts.done}/${counts.total}`,
    user,
    relative(created),
  ]);
  const captions = tasks.map((task) =>
    [visibleLine(task.title), task.current && countsText(task.current), waitOf(task)].filter(Boolean).join('\n'),
  );
  return withCaptions(table(['TASK', 'STATUS', 'DONE', 'USER', 'CREATED'], rows), captions);
}

export function inboxLines(requests: RequestSummary[]): Line[] {
  return requests.flatMap((request, i) => {
    const { id, kind, tier, flags, expires_at: expires, status } = request;
    const until = status === 'open' ? expires && `expires ${relative(expires)}` : status;
    const about = [request.amount, `Task ${request.task}`, `for ${request.user}`, until].filter(Boolean).join(', ');
    const standing = status === 'open' ? [describeVotes(request), request.obstacle] : [];
    const title = REQUEST_TITLES[kind] + (kind === 'confirm' ? `, tier ${tier}` : '');
    return [
      ...(i === 0 ? [] : ['']),
      `${bold(visibleLine(id))}  ${yellow(title)}`,
      para(visibleLine(request.summary), '  '),
      ...flags.map((flag) =>
        isAlarm(flag)
          ? para(red(visibleLine(flag.message)), `  ${red('Flag:')} `)
          : para(visibleLine(flag.message), '  Note: '),
      ),
      ...standing.flatMap((text) => (text ? [para(visibleLine(text), '  ')] : [])),
      para(dim(about), '  '),
    ];
  });
}

function parameterNames({ properties, required }: ToolView['input_schema']): string {
  const names = isJsonObject(properties) ? Object.keys(properties) : [];
  return names.map((name) => (Array.isArray(required) && required.includes(name) ? name : `[${name}]`)).join(', ');
}

function toolLines(tool: ToolView): Line[] {
  const { rate_limit: rate } = tool;
  const traits = [
    tool.effect,
    `from tier ${tool.side_effect_tier}`,
    tool.confirmation_required && 'needs confirmation',
    tool.rollback_available && 'can be undone',
  ];
  const facts = fields([
    ['Parameters', visibleLine(parameterNames(tool.input_schema))],
    ['Cost', tool.cost_estimate && visibleLine(tool.cost_estimate)],
    ['Rate limit', rate && visibleLine(`${rate.max} in ${rate.per}, for each user`)],
  ]);
  return [
    para(`${bold(visibleLine(tool.name))}  ${dim(traits.filter(Boolean).join(', '))}`, '', '  '),
    ...indent('  ', [para(prose(tool.description)), ...facts]),
  ];
}

export function toolListLines(tools: ToolView[]): Line[] {
  return blocks(...tools.map(toolLines));
}

/** Under a heading for each run of records about one task, which leaves the rows short enough to read. */
export function auditLines(records: AuditRecord[]): Line[] {
  const width = widest(['BY', ...records.map((record) => visibleLine(describeActor(record)))], 24);
  const lead = (time: string, by: string): string => `  ${pad(time, 20)}  ${pad(by, width)}  `;
  const head = dim(`${lead('TIME', 'BY')}WHAT HAPPENED`);
  const lines = records.map((record) =>
    para(
      visibleLine([describeRecord(record), ...remarksOn(record)].join(' ')),
      lead(absolute(record.timestamp), visibleLine(describeActor(record))),
    ),
  );
  return records.flatMap(({ task_id: task, user_id: user }, i) => {
    const row = lines[i] ?? '';
    if (i > 0 && task === records[i - 1]?.task_id) return [row];
    const title = task === null ? bold('Policy') : `${bold(`Task ${task}`)}${dim(`, for ${user}`)}`;
    return i === 0 ? [title, head, row] : [title, row];
  });
}
