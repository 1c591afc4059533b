// The one description of a request, which the inbox, the terminal, its `text` and its notices all walk.
import type { RequestItem } from '../../api/requests.ts';
import { isAboutHost, isAlarm } from '../../policy/flags.ts';
import { describeAttempt } from '../../task/approval/attempt.ts';
import type { Form } from '../../tool/form.ts';
import { asText, isJsonObject, type Json } from '../../values/json.ts';
import { formatTotal } from '../../values/money.ts';
import type { RequestFields } from '../request.ts';
import { defaultOf, labelsOf, NO_UNDO, REQUEST_TITLES, TROUBLES } from '../words.ts';
import { describeTurns } from './approvers.ts';
import { contentSections } from './content.ts';
import { outcomeOf } from './outcome.ts';
import { factsOf, flagsOf, reasonOf, stake } from './parts.ts';
import { planOf } from './plan.ts';
import { setSections } from './set.ts';
import type { Option, Section, Stake } from './types.ts';

export function sectionsOf(request: RequestFields): Section[] {
  const alert = alertOf(request);
  return [
    headingOf(request),
    ...flagsOf(request.flags, request.recommended === 'reject' ? '. Recommended: reject' : ''),
    ...alert,
    ...subjectOf(request),
    ...instructionOf(request),
    ...reasonOf(request.requester_reason),
    aboutOf(request, alert.length === 0 ? request.why : []),
    endOf(request),
  ];
}

function placeOf({ position, step, tool, tier }: RequestItem, { total_steps: total }: RequestFields): string {
  return `Step ${position} of ${total}: ${step}, ${tool}, tier ${tier}`;
}

function headingOf(request: RequestFields): Section {
  const { id, kind, summary, user, requested_by: requester, items } = request;
  const only = kind !== 'plan' && items.length === 1 ? items[0] : undefined;
  const owners = requester === user ? user : `${user}, requested by ${requester}`;
  const place = only ? placeOf(only, request) : null;
  return { kind: 'heading', id, title: REQUEST_TITLES[kind], summary, owners, place };
}

function instructionOf({ instruction, user, requested_by: requester }: RequestFields): Section[] {
  const label = requester === user ? `What ${user} asked for` : `What ${user} asked for, as ${requester} gave it`;
  return instruction === null ? [] : [{ kind: 'instruction', label, text: instruction }];
}

/** Where the reasons for asking are themselves the news, they come first. */
function alertOf({ kind, flags, why }: RequestFields): Section[] {
  const isTrouble = TROUBLES.includes(kind);
  const hasChanged = kind === 'confirm' && flags.some(({ code }) => code === 'changed');
  if (why.length === 0 || !(isTrouble || hasChanged)) return [];
  const label = isTrouble ? 'What went wrong' : 'What changed, and why it needs a person';
  return [{ kind: 'alert', label, lines: why, isTrouble }];
}

function subjectOf(request: RequestFields): Section[] {
  const { kind, items, difference, question, summary } = request;
  switch (kind) {
    case 'plan':
      return [
        ...(difference ? [{ kind: 'difference', label: 'What changed in the plan', difference } as const] : []),
        { kind: 'plan', plan: () => planOf(items, request.plan) },
      ];
    case 'question':
      return [
        ...(question && question !== summary
          ? [{ kind: 'note', label: 'Question', text: question, isGrave: false } as const]
          : []),
        ...choicesOf(request),
      ];
    case 'confirm':
    case 'failure':
    case 'unknown_outcome':
    case 'undo_failed':
    case 'stalled':
      return request.set ? setSections(request, request.set) : callsOf(request);
  }
}

function choicesOf(request: RequestFields): Section[] {
  if (request.schema) return [{ kind: 'form', label: 'To fill in', form: () => request.schema as Form }];
  // One that has been erased has none.
  return request.labels ? [{ kind: 'options', label: 'Options', options: () => optionsOf(request) }] : [];
}

/** A batch leads with what holds for all of its calls. */
function callsOf(request: RequestFields): Section[] {
  const { items, cancel_window: span } = request;
  const isBatch = items.length > 1;
  const isRead = !isBatch && request.flags.some(isAboutHost);
  const window = stake('window', 'Window', span && `${span} to cancel once it is approved`);
  const total = stake('amount', 'Total', formatTotal(items.flatMap(({ amount_money: money }) => money ?? [])));
  const shared = isBatch ? [...total, ...window] : [];
  const calls = items.map((item): Section => {
    const stakes: Stake[] = [
      ...stake('amount', 'Amount', item.amount),
      ...stake('consequence', 'Consequence', item.consequence),
      ...(isRead
        ? []
        : [{ about: 'undo', label: 'Undo', text: item.undo ?? NO_UNDO, isGrave: item.undo === null } as const]),
      ...(isBatch ? [] : window),
    ];
    const caption = isBatch ? { summary: item.summary, place: placeOf(item, request) } : null;
    return {
      kind: 'call',
      caption,
      sections: () => [
        ...editOf(item),
        ...(stakes.length > 0 ? [{ kind: 'stakes', stakes } as const] : []),
        ...contentSections(item),
      ],
    };
  });
  return shared.length > 0 ? [{ kind: 'stakes', stakes: shared }, ...calls] : calls;
}

function editOf({ edited }: RequestItem): Section[] {
  if (!edited) return [];
  const details = edited.was.map(({ name, value }) => ({
    label: name,
    value: value === undefined ? 'Not set' : asText(value),
  }));
  const who = `Edited${edited.by.length > 0 ? ` by ${edited.by.join(', ')}` : ''}.`;
  if (details.length === 0) return [{ kind: 'note', label: 'Note', text: who, isGrave: false }];
  return [{ kind: 'details', label: `${who} Before that`, details, isAside: true }];
}

function restOf(option: Json, label: string): string {
  if (!isJsonObject(option)) return asText(option) === label ? '' : asText(option);
  if (asText(option) === label) return '';
  const rest = Object.entries(option).filter(([, value]) => asText(value) !== label);
  return rest.map(([name, value]) => `${name}: ${asText(value)}`).join(' · ');
}

export function optionsOf(request: RequestFields): Option[] {
  const preselected = defaultOf(request);
  return labelsOf(request).map((label, i) => ({
    label,
    rest: restOf(request.options?.[i] ?? null, label),
    isDefault: i === preselected,
  }));
}

function aboutOf(request: RequestFields, why: string[]): Section {
  const { kind, task, expires_at: expires } = request;
  const isOpen = request.status === 'open';
  const attempts = request.attempts.map((attempt) => ({ at: attempt.at, text: describeAttempt(attempt) }));
  const facts = factsOf([
    [isOpen ? 'Why you are asked' : 'Why it was asked', why],
    // A request from an earlier release has them only in words.
    ['Earlier attempts', attempts.length > 0 ? attempts : request.earlier_attempts],
    ['If a later step fails', request.if_later_failure],
    ['Limits', request.limits],
    [kind === 'question' ? 'To be answered by' : 'Approval by', describeTurns(request)],
    ['Approved so far by', isOpen ? request.votes.join(', ') : null],
    ['Agent', request.agent],
    // A review's summary has the description already.
    ['Task', { task, text: kind === 'plan' ? '' : request.task_description }],
    isOpen
      ? ['Expires', expires === null ? 'Never: it waits for a person' : { at: expires, text: '' }]
      : ['Asked', { at: request.created_at, text: '' }],
  ]);
  return { kind: 'about', facts };
}

function endOf(request: RequestFields): Section {
  const { status, actions, phrase, recommended, flags } = request;
  if (status !== 'open') return outcomeOf(request);
  // In a terminal or a chat, the flags may have scrolled out of sight by now.
  const noun = flags.filter(isAlarm).length > 1 ? 'flags' : 'flag';
  const advice = recommended === 'reject' ? `reject (see the ${noun} above)` : null;
  return { kind: 'prompt', actions, phrase, advice };
}
