import type { VNode } from 'preact';
import type { Stake } from '../../core/view/sections/types.ts';
import { Icon, type IconName } from '../parts/icon.tsx';

const ICONS: Record<Stake['about'], IconName> = { amount: 'gauge', consequence: 'next', undo: 'undo', window: 'clock' };

export function Stakes({ stakes }: { stakes: Stake[] }): VNode {
  return (
    <dl class="stakes">
      {stakes.map(({ about, label, text, isGrave }) => (
        <div class={isGrave ? 'grave' : undefined}>
          <dt>
            <Icon name={ICONS[about]} />
            {label}
          </dt>
          <dd class="text">{text}</dd>
        </div>
      ))}
    </dl>
  );
}
