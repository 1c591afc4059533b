import type { RequestItem, RequestView, Revealed } from '../../core/api/views.ts';
import { moment } from '../../core/values/time.ts';
import { visibleLine } from '../../core/values/visible.ts';
import {
  defaultOf,
  describeApprovers,
  hasMasks,
  labelsOf,
  meaningOf,
  REQUEST_TITLES,
  STILL_MASKED,
  TROUBLES,
} from '../../core/view/words.ts';
import { differenceLines } from './difference.ts';
import type { Hint } from './hint.ts';
import { blocks, commands, each, fields, heading, indent, para, prose, type Field, type Line } from './layout.ts';
import { bold, cyan, dim, red, yellow } from './paint.ts';
import { flagFields, unverified } from './plan.ts';
import { detailLines, diffLines, parameterLines } from './values.ts';

export function demandFields(demands: Pick<RequestView, 'approvers' | 'reauth_required'>): Field[] {
  return each('Approval by', describeApprovers(demands));
}

function itemFields(item: RequestItem): Field[] {
  return [
    ['Consequence', item.consequence && bold(prose(item.consequence))],
    ['Undo', item.undo === null ? red('cannot be undone') : prose(item.undo)],
  ];
}

function itemLines(item: RequestItem, request: RequestView): Line[] {
  const place = `Step ${item.position} of ${request.total_steps}: ${item.step}, ${item.tool}, tier ${item.tier}`;
  const content = [
    ...parameterLines(item.parameters),
    ...detailLines(item.details, item.parameters),
    ...diffLines(item.diff),
  ];
  return blocks(
    [
      ...(request.summary.endsWith(item.summary) && request.items.length === 1 ? [] : [para(prose(item.summary))]),
      para(dim(visibleLine(place))),
    ],
    indent('  ', content),
    request.items.length > 1 ? fields(itemFields(item)) : [],
  );
}

function optionLines(request: RequestView): Line[] {
  const preselected = defaultOf(request);
  return labelsOf(request).map((label, i) =>
    para(visibleLine(label) + (i === preselected ? dim(' (default)') : ''), `  ${i + 1}. `),
  );
}

/** Everything that a request holds. The steps of a plan under review are left to `planLines`. */
export function requestLines(request: RequestView): Line[] {
  const { kind, decision, question, summary } = request;
  const items = kind === 'plan' || kind === 'question' ? [] : request.items;
  const facts = fields([
    ...(items.length === 1 ? items.flatMap(itemFields) : []),
    ['If later fails', request.if_later_failure && prose(request.if_later_failure)],
    ...each(TROUBLES.includes(kind) ? 'Problem' : 'Why you', request.why),
    ...demandFields(request),
    ['Approved by', visibleLine(request.votes.join(', '))],
    ['Window', request.cancel_window && `${visibleLine(request.cancel_window)} to cancel once it is approved`],
    ...each('Attempts', request.earlier_attempts),
    ...each('Limits', request.limits),
    ['Reason', unverified(request.requester_reason)],
    ...flagFields(request.flags),
    ['Recommended', request.recommended === 'reject' ? bold(red('reject')) : null],
    ['Phrase', request.phrase && visibleLine(request.phrase)],
    ['For', request.user + (request.requested_by === request.user ? '' : `, requested by ${request.requested_by}`)],
    ['Expires', request.status === 'open' ? moment(request.expires_at) : null],
    ['Status', request.status === 'open' ? null : request.status],
    ['Decision', decision && visibleLine(`${decision.action} by ${decision.by}, via ${decision.via}`)],
  ]);
  const [first = '', ...rest] = items.flatMap((item, i) => [...(i === 0 ? [] : ['']), ...itemLines(item, request)]);
  const body = blocks(
    [para(bold(prose(summary))), ...(items.length === 1 ? [first, ...rest] : [])],
    items.length > 1 ? [first, ...rest] : [],
    question === null || summary.includes(question) ? [] : [para(prose(question))],
    optionLines(request),
    differenceLines(request.difference),
    facts,
  );
  const calm = kind === 'plan' || kind === 'question' ? cyan : kind === 'confirm' && request.tier < 4 ? yellow : red;
  const paint = request.recommended === 'reject' ? red : calm;
  return [
    paint(`┌ ${bold(REQUEST_TITLES[kind])}`),
    ...indent(`${paint('│')} `, body),
    `${paint('└')} ${dim(visibleLine(`Request ${request.id}`))}`,
  ];
}

/** What a plan's review adds to the plan itself. */
export function reviewLines(request: RequestView): Line[] {
  return blocks(differenceLines(request.difference), reasonLines(request));
}

function reasonLines({ why, flags, recommended }: RequestView): Line[] {
  if (flags.length === 0) return why.map((text) => para(dim(prose(text))));
  return fields([
    ...each('Why you', why),
    ...flagFields(flags),
    ['Recommended', recommended === 'reject' ? bold(red('reject')) : null],
  ]);
}

/** The command for each thing that can be said to a request. */
export function decisionLines(request: RequestView, hint: Hint): Line[] {
  const { id, phrase, items } = request;
  const proofs = [
    ...(phrase === null ? [] : ['--phrase', 'PHRASE']),
    ...(request.reauth_required ? ['--code', 'CODE'] : []),
  ];
  const approve = hint('approve', id, proofs);
  const known: Record<string, [string, string]> = {
    approve:
      request.kind === 'plan' && request.difference === null
        ? ['To start it', hint('apply', request.task)]
        : ['To approve', approve],
    reject: ['To reject', hint('reject', id)],
    edit: ['To change it', hint('edit', id, 'NAME=VALUE', items.length > 1 ? ['--step', 'STEP'] : [])],
    answer: ['To answer', hint('answer', id, ['--option', 'NUMBER'])],
  };
  return commands([
    ...(hasMasks(request) ? [['To read what is masked', hint('inbox', id, ['--reveal'])] as const] : []),
    ...request.actions.map(
      (action): [string, string] => known[action] ?? [meaningOf(action, request), hint('resolve', id, action)],
    ),
  ]);
}

export function revealedLines({ items }: Revealed): Line[] {
  return blocks(
    ...items.map(({ step, label, value }) => [heading(`${step}: ${label}`), para(prose(value), '  | ', '  | ')]),
    [para(dim(STILL_MASKED))],
  );
}
