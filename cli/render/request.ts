import type { Action } from '../../core/api/inputs.ts';
import type { Outlook } from '../../core/api/outlook.ts';
import type { RequestView } from '../../core/api/requests.ts';
import type { Revealed } from '../../core/api/views.ts';
import { leadingAction } from '../../core/task/answers/leading.ts';
import { visibleLine } from '../../core/values/visible.ts';
import { describeTurns } from '../../core/view/sections/approvers.ts';
import { sectionsOf } from '../../core/view/sections/request.ts';
import { hasMasks, meaningOf, REQUEST_TITLES, STILL_MASKED } from '../../core/view/words.ts';
import type { Hint } from './hint.ts';
import { blocks, commands, each, fields, heading, indent, para, prose, type Line } from './layout.ts';
import { barredLines, offerLines, type Command } from './offers.ts';
import { bold, cyan, dim, red, yellow } from './paint.ts';
import { blocksOf } from './sections.ts';

/** Everything that a request holds, in a frame. A plan's review has none, since its steps need the width. */
export function requestLines(request: RequestView): Line[] {
  const { kind } = request;
  const body = blocks(...blocksOf(sectionsOf(request)));
  if (kind === 'plan') return body;
  const calm = kind === 'question' ? cyan : kind === 'confirm' && request.tier < 4 ? yellow : red;
  const paint = request.recommended === 'reject' ? red : calm;
  return [
    paint(`┌ ${bold(REQUEST_TITLES[kind])}`),
    ...indent(`${paint('│')} `, body),
    `${paint('└')} ${dim(visibleLine(`Request ${request.id}`))}`,
  ];
}

/** Whether this answer must say which items it is true of. */
export function namesItems({ set }: RequestView, action: string): boolean {
  return set !== undefined && set.count > 1 && ['applied', 'not_applied', 'fixed'].includes(action);
}

/** The command for each thing that this person can say to a request. */
export function decisionLines(request: RequestView, outlook: Outlook, hint: Hint): Line[] {
  if (outlook.request !== request.id) return [para('This request has just been closed.')];
  const { id, phrase, items, set } = request;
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
    edit: !set
      ? ['To change it', hint('edit', id, 'NAME=VALUE', items.length > 1 ? ['--step', 'STEP'] : [])]
      : set.must_leave_out
        ? ['To leave out those that cannot run, and approve the rest', hint('approve', id, ['--leave-out-unrunnable'])]
        : ['To leave some out, and approve the rest', hint('approve', id, ['--leave-out', 'KEY,KEY'])],
    answer: ['To answer', hint('answer', id, request.schema ? ['--field', 'NAME=VALUE'] : ['--option', 'NUMBER'])],
  };
  const which = (action: string): string[] => (namesItems(request, action) ? ['--items', 'KEY,KEY'] : []);
  const decisions = (request.actions as Action[]).map((action): Command => [
    action,
    ...(known[action] ?? [meaningOf(action, request), hint('resolve', id, action, which(action))]),
  ]);
  const barred = barredLines(outlook, leadingAction(request));
  return [
    ...barred,
    ...commands([
      ...(barred.length > 0 ? [['Someone who may decide it starts with', hint('inbox', id)] as const] : []),
      ...(set ? [['To list its items', hint('items', id)] as const] : []),
    ]),
    ...offerLines(outlook, [
      ...(hasMasks(request) ? [['reveal', 'To read what is masked', hint('inbox', id, ['--reveal'])] as const] : []),
      ...decisions,
    ]),
  ];
}

/** After an approval that was not the last. */
export function moreNeededLines(request: RequestView): Line[] {
  return [
    para('Your approval is recorded. The request stays open for the others that it needs.'),
    ...indent('  ', fields(each('Approval by', describeTurns(request)))),
  ];
}

export function revealedLines({ items }: Revealed): Line[] {
  return blocks(
    ...items.map(({ step, label, value }) => [heading(`${step}: ${label}`), para(prose(value), '  | ', '  | ')]),
    [para(dim(STILL_MASKED))],
  );
}
