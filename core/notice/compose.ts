// Which notices follow from what a command did, and when each is due.
import type { Chasing } from '../channel/schema.ts';
import type { ChannelFilter, Notice, NoticeKind } from '../channel/types.ts';
import { barsRequester } from '../policy/approvers.ts';
import { headlineOf } from '../policy/flags.ts';
import { RESTORE_BREAKER } from '../policy/restore.ts';
import type { Policy } from '../policy/schema.ts';
import type { Composed } from '../stored/notice.ts';
import type { Request } from '../stored/request.ts';
import type { TaskEvent } from '../task/commands.ts';
import { maskedSummary } from '../task/content/item.ts';
import { maskerOf } from '../task/content/secrets.ts';
import { END_STATUS, triesOf } from '../task/focus.ts';
import { outlineOf } from '../task/outline.ts';
import { isInItem } from '../task/pages.ts';
import { countsOf } from '../task/standing.ts';
import type { Ending, Step, Task } from '../task/types.ts';
import { formatDuration } from '../values/duration.ts';
import { sameJson, toJson } from '../values/json.ts';
import { count } from '../values/prose.ts';
import { iso } from '../values/time.ts';
import { visibleLine } from '../values/visible.ts';
import { demandsNow, requestFields } from '../view/request.ts';
import { sectionsOf } from '../view/sections/request.ts';
import type { Section } from '../view/sections/types.ts';
import { TROUBLES } from '../view/words.ts';

export interface Scheduled {
  notice: Composed;
  dueAt: number;
  /** Once this is over, the notice is of no use. */
  topic: string | null;
  /** It is of use however late it comes, so it is tried until it is sent. */
  isLasting?: boolean;
}

export const requestTopic = (id: string): string => `request/${id}`;
export const breakerTopic = (id: string): string => `breaker/${id}`;

const LONGEST_LINE = 500;
const MOST_WARNINGS = 5;
const BLANK = { warnings: [], task: null, request: null, breaker: null, tier: null, expires_at: null, runs_at: null };

/** The kinds that a channel gets only if it lists them. */
const ON_REQUEST: readonly NoticeKind[] = ['announced', 'ended'];

export function wants({ kinds, roles }: ChannelFilter, { kind, audience }: Composed): boolean {
  const isOfKind = kinds?.includes(kind) ?? !ON_REQUEST.includes(kind);
  // An end is for no role, so `roles` would otherwise keep every end from a channel that asks for them.
  return isOfKind && (kind === 'ended' || (roles?.some((role) => audience.roles.includes(role)) ?? true));
}

function line(text: string): string {
  const shown = visibleLine(text.slice(0, LONGEST_LINE + 1));
  const cut = shown.length > LONGEST_LINE ? `${shown.slice(0, LONGEST_LINE - 1)}…` : shown;
  return cut.replace(/\p{Cs}/gu, '\ufffd');
}

/** The words that an outsider wrote are left to the request's page, so that Belayer never mails them on. */
function warningsOf(messages: readonly string[]): string[] {
  const more = messages.length - MOST_WARNINGS;
  return [...messages.slice(0, MOST_WARNINGS).map(headlineOf).map(line), ...(more > 0 ? [`And ${more} more.`] : [])];
}

export function noticesOf(
  { before, task, events, now }: { before: Task; task: Task; events: readonly TaskEvent[]; now: number },
  policy: Policy,
  chasing: Chasing,
): Scheduled[] {
  const stepsOf = (name: TaskEvent['name']): Step[] =>
    events.flatMap((event) => (event.name === name && event.step ? [event.step] : []));
  const staged = stepsOf('step_staged');
  // With no window it is told of as it is made.
  const unannounced = stepsOf('call_claimed').filter((step) => {
    const was = before.steps[step.index];
    const wasTold = was?.state === 'staged' && isFlaggedWrite(was);
    return !isInItem(step) && isFlaggedWrite(step) && triesOf(step).length === 1 && !wasTold;
  });
  // A set is told of once, for all its calls.
  const begun = task.items
    ? task.steps.filter(
        (step) =>
          step.set && step.state === 'cleared' && before.steps[step.index]?.state === 'pending' && isFlaggedWrite(step),
      )
    : [];
  const opened = newlyAsked(before, task);
  // One command can end a task and reopen it, as when an undo finds a request overdue. Nobody could see that end, and
  // another is to come.
  const ending = task.stage === 'ended' && events.some(({ name }) => name === 'task_ended') ? task.ending : null;
  return [
    ...[staged, unannounced, begun].flatMap((steps) => aboutSteps(task, steps, now)),
    ...(opened ? aboutRequest(opened, now, policy, chasing) : []),
    ...(ending ? [aboutEnd(task, ending, now)] : []),
  ];
}

/** It holds no content, since it may wait for its channel until after the task has been erased. */
function aboutEnd(task: Task, { reason }: Ending, now: number): Scheduled {
  const { id, version, user, session, requestedBy, follows } = task;
  const { counts, isPartial: partial = false } = outlineOf(task);
  const status = END_STATUS[reason];
  const notice: Composed = {
    ...BLANK,
    kind: 'ended',
    title: `Task ${status}${partial ? ' in part' : ''}${reason === status ? '' : ` (${reason})`}: ${id}`,
    summary: `Of ${count(counts.total, 'step')}: ${counts.done} done, ${counts.failed} failed, ${counts.undone} undone, ${counts.not_run} not run.`,
    audience: { users: [user], roles: [] },
    task: id,
    created_at: iso(now),
    end: {
      status,
      reason,
      partial,
      version,
      counts,
      user,
      session,
      requested_by: requestedBy,
      follows: follows?.task ?? null,
    },
  };
  return { notice, dueAt: now, topic: null, isLasting: true };
}

function isFlaggedWrite({ verdict, approval }: Step): boolean {
  return verdict.tier === 2 && verdict.flags.length > 0 && approval === null;
}

/** A batch shares its window, and so its notice. */
function aboutSteps(task: Task, steps: readonly Step[], now: number): Scheduled[] {
  const [first] = steps;
  if (!first) return [];
  const { tier, approvers } = first.verdict;
  const kind = isFlaggedWrite(first) ? 'flagged' : tier === 2 ? 'announced' : 'staged';
  const notice: Composed = {
    ...BLANK,
    kind,
    title: `${kind === 'flagged' ? 'Flagged write' : 'About to run'}: ${toolsOf(steps.flatMap((step) => step.set?.steps ?? step))}, in the task ${task.id}`,
    summary: line(
      steps
        .map((step) => (step.set ? `${count(countsOf(task, step).pending, 'item')}. ` : '') + maskedSummary(step))
        .join('; '),
    ),
    warnings: warningsOf(steps.flatMap((step) => step.verdict.flags.map(({ message }) => maskerOf(step)(message)))),
    audience: { users: [task.user], roles: [...new Set(['approver', ...approvers.flatMap(({ role }) => role ?? [])])] },
    task: task.id,
    tier,
    created_at: iso(now),
    runs_at: first.state === 'staged' ? iso(first.runsAt) : null,
  };
  return [{ notice, dueAt: now, topic: null }];
}

function toolsOf(steps: readonly { tool: string }[]): string {
  const [first, ...others] = new Set(steps.map(({ tool }) => tool));
  return others.length > 0 ? `${first} and ${others.length} more` : (first ?? 'no steps');
}

/** Of a list of approvers, only the stage whose turn it is. */
function audienceOf(request: Request): Notice['audience'] {
  const {
    kind,
    shown: { user, approvers },
  } = request;
  if (kind === 'unknown_outcome') return { users: [], roles: ['operator'] };
  if (TROUBLES.includes(kind)) return { users: [user], roles: ['approver', 'operator'] };
  const demands = demandsNow(request);
  const byRole = demands.filter(({ owners }) => !owners);
  const userCounts = byRole.some((each) => each.role === null && !each.not_requester) && !barsRequester(approvers);
  return {
    users: [...new Set([...(userCounts ? [user] : []), ...demands.flatMap(({ owners = [] }) => owners)])],
    roles: [...new Set(byRole.map(({ role }) => role ?? 'approver'))],
  };
}

/** The open request, if it is news to someone: it is new, or a further stage of its approvers has its turn. */
export function newlyAsked(before: Task, { request }: Task): Request | null {
  const was = before.request;
  if (!request || was?.id !== request.id) return request;
  const had = demandsNow(was).map(({ stage }) => toJson(stage));
  return demandsNow(request).some(({ stage }) => stage && !had.some((each) => sameJson(each, toJson(stage))))
    ? request
    : null;
}

type Gist = Pick<Composed, 'title' | 'summary' | 'warnings'>;

/** What a notice takes from a section. It has room only for what tells a person whether to open the request now. */
function takenFrom(section: Section, { shown }: Request): Partial<Gist> {
  switch (section.kind) {
    case 'heading':
      return {
        title: `${section.title}: ${toolsOf(shown.set?.tools.length ? shown.set.tools : shown.items)}, in the task ${shown.task}`,
        summary: line(section.summary),
      };
    case 'flags':
      return { warnings: section.flags.map(({ message }) => message) };
    case 'alert':
    case 'note':
    case 'options':
    case 'form':
    case 'difference':
    case 'plan':
    case 'stakes':
    case 'call':
    case 'items':
    case 'message':
    case 'details':
    case 'diff':
    case 'parameters':
    case 'facts':
    case 'instruction':
    case 'reason':
    case 'about':
    case 'prompt':
    case 'outcome':
      return {};
  }
}

function gistOf(request: Request): Gist {
  const parts = sectionsOf(requestFields(request, request.createdAt)).map((section) => takenFrom(section, request));
  const gist = parts.reduce<Gist>((all, part) => ({ ...all, ...part }), { title: '', summary: '', warnings: [] });
  return { ...gist, warnings: warningsOf(parts.flatMap(({ warnings = [] }) => warnings)) };
}

function aboutRequest(request: Request, now: number, { requests_expire: span }: Policy, chasing: Chasing): Scheduled[] {
  const { id, kind, shown, createdAt, expiresAt } = request;
  const { remind_after = [span / 2], escalate_after = span * 0.75, escalate_to } = chasing;
  const first: Composed = {
    ...BLANK,
    kind: TROUBLES.includes(kind) ? 'attention' : 'request',
    ...gistOf(request),
    audience: audienceOf(request),
    task: shown.task,
    request: id,
    tier: shown.tier,
    created_at: iso(createdAt),
    expires_at: expiresAt === null ? null : iso(expiresAt),
  };
  const after = (ms: number, changes: Partial<Composed>): Scheduled => {
    const dueAt = now + Math.round(ms);
    return { notice: { ...first, ...changes, created_at: iso(dueAt) }, dueAt, topic: requestTopic(id) };
  };
  const escalation = (role: string): Scheduled =>
    after(escalate_after, {
      kind: 'escalation',
      title: `Unanswered for ${formatDuration(escalate_after)}. ${first.title}`,
      audience: { users: [], roles: [role] },
    });
  return [
    after(0, {}),
    ...[...new Set(remind_after)].map((ms) => after(ms, { kind: 'reminder', title: `Reminder. ${first.title}` })),
    ...(escalate_to === null ? [] : [escalation(escalate_to)]),
  ];
}

export const RESTORE_NEWS = `The ledger has lost commits, as after a restore or a failover. All calls are held until an operator runs "belayer breakers reset ${RESTORE_BREAKER.id}". Those that may have been made are then put to a person as unknown.`;

export function breakerNotice(id: string, by: string | null, now: number): Scheduled {
  const notice: Composed = {
    ...BLANK,
    kind: 'breaker',
    title: `Breaker tripped: ${id}`,
    summary:
      id === RESTORE_BREAKER.id
        ? RESTORE_NEWS
        : line(`${by === null ? 'A spike' : by} tripped it. Its tools are halted until an operator resets it.`),
    audience: { users: [], roles: ['operator'] },
    breaker: id,
    created_at: iso(now),
  };
  return { notice, dueAt: now, topic: breakerTopic(id) };
}
