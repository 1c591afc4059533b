import type { Outlook } from '../../core/api/outlook.ts';
import type { StepView } from '../../core/api/steps.ts';
import type { RequestSummary, TaskSummary } from '../../core/api/summaries.ts';
import { hasEnded, type Report, type TaskStatus, type TaskView } from '../../core/api/views.ts';
import { ASK, labelOf } from '../../core/tool/ask.ts';
import { asText, isJsonObject, valueAt } from '../../core/values/json.ts';
import { moment, relative } from '../../core/values/time.ts';
import { visibleLine } from '../../core/values/visible.ts';
import { offerFor } from '../../core/view/offers.ts';
import { overviewOf } from '../../core/view/overview.ts';
import { describeOutcome, saidWith } from '../../core/view/sections/outcome.ts';
import { describeStatus, haltOf, isHitch, REPORT_GROUPS, untilOf, type TaskStanding } from '../../core/view/words.ts';
import { cancelHint } from './cancel.ts';
import type { Hint } from './hint.ts';
import { blocks, commands, fields, heading, indent, pad, para, prose, widest, type Line } from './layout.ts';
import { offerLines, type Command } from './offers.ts';
import { bold, cyan, dim, green, red, yellow, type Paint } from './paint.ts';
import { countsText, failureTexts, itemCommands } from './set.ts';

type Look = readonly [symbol: string, paint: Paint, word?: string];

const STEP_LOOKS: Partial<Record<StepView['status'], Look>> = {
  awaiting_confirmation: ['?', yellow, 'waiting'],
  waiting: ['◷', cyan],
  staged: ['◷', yellow],
  applying: ['›', cyan, 'running'],
  done: ['✓', green],
  undone: ['↶', cyan],
  failed: ['✗', red],
  denied: ['✗', red],
  undo_failed: ['!', red, 'undo failed'],
  unknown: ['!', red],
  rejected: ['✗', yellow],
  expired: ['✗', yellow],
  cancelled: ['✗', yellow],
  skipped: ['-', dim],
};

const TASK_PAINTS: Record<TaskStatus, Paint> = {
  planning: cyan,
  running: cyan,
  rolling_back: cyan,
  waiting: yellow,
  staged: yellow,
  halted: yellow,
  stopped: yellow,
  needs_attention: red,
  failed: red,
  completed: green,
};

const PARTLY_DONE: Look = ['◐', yellow, 'partial'];
const MOST_FAILURES = 10;
/** Of more steps than this, only those that matter now are listed. */
const MOST_STEPS = 30;
const MOST_IN_A_GROUP = 5;

export function taskStatus({ status, partial, all_undone: isUndone }: TaskStanding): string {
  if (isUndone) return (status === 'failed' ? red : cyan)(status === 'completed' ? 'undone' : `${status}, and undone`);
  return partial ? yellow('completed in part') : TASK_PAINTS[status](status);
}

function choiceOf({ result, parameters }: StepView): string {
  const answer = valueAt(result, ['answer']);
  if (isJsonObject(answer)) {
    const given = Object.entries(answer).map(([name, value]) => `${name}: ${asText(value)}`);
    return visibleLine(given.join(', ').slice(0, 200));
  }
  const choice = valueAt(result, ['choice']);
  const field = typeof parameters.label === 'string' ? parameters.label : undefined;
  return choice === undefined ? '' : visibleLine(labelOf(choice, field).slice(0, 200));
}

function recordOf({ amount, edited_by: editors, approval }: StepView): string {
  const parts = [
    amount,
    editors.length > 0 && `Edited by ${editors.join(', ')}`,
    approval && `Approved by ${approval.by.join(', ')}`,
  ];
  return parts
    .filter(Boolean)
    .map((part) => `${part}.`)
    .join(' ');
}

/** One step as it is now, with the reason where there is one. Whoever follows a task `isLive` has just seen who approved. */
export function stepLine(step: StepView, total: number, isLive: boolean = true): Line {
  const failures = failureTexts(step, MOST_FAILURES);
  const look = step.status === 'done' && failures.length > 0 ? PARTLY_DONE : STEP_LOOKS[step.status];
  const [symbol, paint, word = step.status] = look ?? ['·', dim, 'pending'];
  const position = dim(`${String(step.step).padStart(String(total).length)}/${total}`);
  const notes = [
    step.status === 'done' && step.tool === ASK ? choiceOf(step) : '',
    step.status === 'staged' && step.runs_at !== null ? stagedNote(step.runs_at) : '',
    step.blocked_by === null ? '' : `Waits for step ${step.blocked_by}.`,
    step.undoing === null ? '' : `${describeStatus(step)}.`,
    isLive ? '' : visibleLine(recordOf(step)),
    prose(step.message ?? ''),
  ].flatMap((note) => note.split('\n').filter(Boolean).map(dim));
  const text = [prose(step.summary), countsText(step) ?? [], notes, failures].flat().join('\n');
  return para(text, `  ${paint(symbol)} ${position} ${paint(word.padEnd(9))}  `);
}

export function reportLines(task: TaskView, report: Report, outlook: Outlook, hint: Hint): Line[] {
  const steps = new Map(task.plan.steps.map((step) => [step.id, step]));
  const width = widest([...steps.keys()], 20);
  const most = steps.size > MOST_STEPS ? MOST_IN_A_GROUP : Infinity;
  const groups = REPORT_GROUPS.flatMap(([key, label]) => [
    ...report[key].slice(0, most).map((id, i) => {
      const lead = `  ${dim((i === 0 ? label : '').padEnd(9))}${pad(id, width)}  `;
      return para(visibleLine(steps.get(id)?.summary ?? ''), lead);
    }),
    ...(report[key].length > most ? [para(dim(`and ${report[key].length - most} more`), ' '.repeat(11))] : []),
  ]);
  const title =
    report.all_undone && task.status === 'completed'
      ? cyan('Undone.')
      : report.partial
        ? yellow('Partial.')
        : TASK_PAINTS[task.status](`${task.status.charAt(0).toUpperCase()}${task.status.slice(1)}.`);
  const hasItems = task.plan.steps.some(({ counts }) => counts?.total);
  const isPlain = task.status === 'completed' && !report.partial && !hasItems && report.undone.length === 0;
  // After a person's no, the advice is for the agent that asked, and not for a person.
  const advice = task.status === 'failed' ? report.instead : null;
  const undo = task.undo_until && offerFor(outlook, 'undo') && `Undo is on offer until ${task.undo_until.slice(0, 10)}`;
  return blocks(
    [para(`${bold(title)} ${isPlain ? '' : prose(report.message)}`.trimEnd())],
    groups,
    advice === null ? [] : [para(prose(advice))],
    [...itemCommands(task, hint), ...(undo ? commands([[undo, hint('undo', task.id)]]) : [])],
  );
}

export function windowCommands(task: TaskView, step: StepView, hint: Hint): Command[] {
  return [
    ['cancel', 'To cancel', cancelHint(task, hint)],
    ['release', 'To run it now', hint('release', task.id, step.id)],
  ];
}

export function stagedStep(task: TaskView): StepView | undefined {
  return task.plan.steps.find((step) => step.status === 'staged');
}

/** What the task waits for, where that is neither a person nor a window. */
export function heldUpLines(task: Pick<TaskSummary, 'request' | 'held_up'>): Line[] {
  if (task.held_up === null) return [];
  const { message, until } = task.held_up;
  const text = [prose(message), ...(until === null ? [] : [dim(`${untilOf(task)} ${moment(until)}.`)])];
  return [para(text.join('\n'), `${isHitch(task.held_up) ? yellow('Held up:') : cyan('Waiting:')} `)];
}

/** What this person can do about the wait. */
export function waitLines({ id, held_up: held }: TaskView, outlook: Outlook, hint: Hint): Line[] {
  if (held?.event !== undefined) {
    const data = outlook.open.find(({ action }) => action === 'send_event')?.data;
    const command = hint('event', id, held.event, data === undefined ? [] : ['--payload', data]);
    return offerLines(outlook, [['send_event', 'To send the event', command]]);
  }
  return held?.holder === undefined ? [] : commands([['To see the task that is first', hint('status', held.holder)]]);
}

export function haltLines({ id, halted_by: breaker }: TaskView, hint: Hint): Line[] {
  if (breaker === null) return [];
  return [
    para(`Task ${id} is ${haltOf(visibleLine(breaker))}.`),
    ...commands([['To read about the breaker', hint('breakers')]]),
  ];
}

/** Until then its steps have no previews and no verdicts to show. */
export function isBuilt({ status, request }: TaskView): boolean {
  return status !== 'planning' && !(request?.kind === 'stalled' && request.items.length === 0);
}

function stepLines(task: TaskView, isWhole: boolean, hint: Hint): Line[] {
  const { steps } = task.plan;
  const lineOf = (step: StepView): Line => stepLine(step, steps.length, false);
  if (isWhole || steps.length <= MOST_STEPS) return steps.map(lineOf);
  const { words, current, troubled } = overviewOf(task);
  const shown = new Set([...troubled.slice(0, MOST_FAILURES), ...(current && !hasEnded(task) ? [current] : [])]);
  return [
    heading(words),
    ...[...shown].map(lineOf),
    ...commands([['To see every step', hint('status', task.id, ['--plan'])]]),
  ];
}

/** The requests that are no longer open, oldest first. */
export function decidedLines(requests: readonly RequestSummary[]): Line[] {
  const closed = requests.filter(({ status }) => status !== 'open');
  const lines = closed.flatMap((request) => [
    para(visibleLine(request.summary), '  '),
    para(
      dim(
        visibleLine(
          `${[describeOutcome(request), saidWith(request)].filter(Boolean).join(': ')} (request ${request.id})`,
        ),
      ),
      '    ',
    ),
  ]);
  return closed.length > 0 ? [heading('Decisions'), ...lines] : [];
}

export function overviewLines(task: TaskView, isWhole: boolean, hint: Hint): Line[] {
  const { task_description: description } = task.plan;
  const about = fields([
    ['Task', task.id],
    ['Status', taskStatus({ ...task.report, status: task.status })],
    ['For', task.user + (task.requested_by === task.user ? '' : `, requested by ${task.requested_by}`)],
    ['Agent', task.agent],
    ['Session', task.session === task.id ? null : task.session],
    ['Halted by', task.halted_by],
    ['Follows', task.follows],
    ['Locks', visibleLine(task.plan.locks?.join(', ') ?? '')],
    ['Starts', moment(task.start_at)],
    ['Created', moment(task.created_at)],
    ['Ended', moment(task.ended_at)],
    ['Details erased', moment(task.erased_at)],
  ]);
  return blocks(
    description === '' ? about : [heading(description), ...indent('  ', about)],
    stepLines(task, isWhole, hint),
  );
}

function stagedNote(runsAt: string): string {
  return Date.parse(runsAt) > Date.now()
    ? `Runs ${relative(runsAt)} unless it is cancelled.`
    : 'It is due, and runs when a worker takes it, unless it is cancelled.';
}
