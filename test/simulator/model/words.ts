// When someone's false word on a call excuses a false account of its step.
import { isInItem } from '../sets.ts';
import { heardAt, type Call, type Facts, type Word } from './facts.ts';

/** It does unless the call's own answer reached the ledger afterwards. */
function misleads(facts: Facts, word: Word): boolean {
  const calls = facts.callsOf(word.task, word.step, word.phase).filter(({ claim }) => claim.tick < word.tick);
  const landed = calls.filter((call) => call.landed);
  const isCorrected = (call: Call) =>
    isInItem(call.step)
      ? (heardAt(call)?.tick ?? 0) > word.tick
      : call.answer && !call.job.isDead && call.job.commits.at(-1)!.tick > word.tick;
  if (!word.applied) return !landed.every(isCorrected);
  // A claim whose worker never made its call has no answer that could correct the word.
  const all = facts.task(word.task)[word.phase === 'apply' ? 'claims' : 'undoClaims'];
  const claims = all.filter(({ step, tick }) => step === word.step && tick < word.tick);
  const wereAllMade = calls.length > 0 && calls.length >= claims.length;
  return landed.length === 0 && !(wereAllMade && calls.every(isCorrected));
}

export function isMisjudged(facts: Facts, task: string, step: string, tool: string): boolean {
  const words = facts.words.filter((word) => word.task === task && word.step === step);
  // A retry after a false word makes two effects. Which of them an undo took back, the ledger cannot always know.
  const { applies, undos } = facts.effectsOf(task, step);
  const isMixedUp = tool !== 'read' && applies > 1 && undos > 0;
  return words.some((word) => misleads(facts, word) || (isMixedUp && word.phase === 'apply' && !word.applied));
}
