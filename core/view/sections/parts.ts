// Small sections that a request and a plan's step have in common. Each gives nothing where there is nothing to say.
import type { StepView } from '../../api/steps.ts';
import { isAlarm } from '../../policy/flags.ts';
import { count } from '../../values/prose.ts';
import { UNVERIFIED } from '../words.ts';
import type { Fact, FactLine, Section, Stake } from './types.ts';

type Said = FactLine | string | null | false;

export function factsOf(all: readonly (readonly [label: string, said: Said | readonly Said[]])[]): Fact[] {
  return all.flatMap(([label, said]) => {
    const entries = [said].flat().flatMap((each) => (!each ? [] : typeof each === 'string' ? { text: each } : each));
    return entries.length > 0 ? [{ label, entries }] : [];
  });
}

/** The alarms, with `more` after their count, and then the context. */
export function flagsOf(flags: StepView['flags'], more: string = ''): Extract<Section, { kind: 'flags' }>[] {
  const [alarms, context] = [flags.filter(isAlarm), flags.filter((flag) => !isAlarm(flag))];
  return [
    { kind: 'flags', label: count(alarms.length, 'flag') + more, flags: alarms, isAlarm: true } as const,
    { kind: 'flags', label: 'Good to know', flags: context, isAlarm: false } as const,
  ].filter((section) => section.flags.length > 0);
}

export function reasonOf(text: string | null): Section[] {
  return text ? [{ kind: 'reason', label: UNVERIFIED, text }] : [];
}

export function stake(about: Stake['about'], label: string, text: string | null): Stake[] {
  return text ? [{ about, label, text }] : [];
}
