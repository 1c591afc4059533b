import type { VNode } from 'preact';
import type { Gate } from '../../core/view/sections/types.ts';
import { sentence } from '../words.ts';

/** Goes on from a tier's badge. */
export function GateWords({ gate: { isFloor, words } }: { gate: Gate }): VNode {
  return <span>{isFloor ? `Or higher, ${words}` : sentence(words)}</span>;
}
