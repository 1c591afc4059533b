import type { ComponentChildren, VNode } from 'preact';
import type { TaskStatus } from '../../core/api/views.ts';
import type { Tier } from '../../core/tool/types.ts';
import { describeTask, type TaskStanding } from '../../core/view/words.ts';
import type { Tone } from './notice.tsx';

export function Badge({ tone, children }: { tone: Tone; children: ComponentChildren }): VNode {
  return <span class={`badge ${tone}`}>{children}</span>;
}

const TIER_TONES: Record<Tier, Tone> = { 1: 'plain', 2: 'plain', 3: 'warn', 4: 'bad' };

export function TierBadge({ tier }: { tier: Tier }): VNode {
  return (
    <Badge tone={TIER_TONES[tier]}>
      <span class="pips" aria-hidden="true">
        {[1, 2, 3, 4].map((pip) => (
          <i data-on={pip <= tier} />
        ))}
      </span>
      Tier {tier}
    </Badge>
  );
}

const TASK_TONES: Record<TaskStatus, Tone> = {
  planning: 'info',
  running: 'info',
  waiting: 'warn',
  staged: 'warn',
  halted: 'bad',
  rolling_back: 'info',
  needs_attention: 'bad',
  completed: 'good',
  stopped: 'plain',
  failed: 'bad',
};

export function TaskBadge({ task }: { task: TaskStanding }): VNode {
  const isTakenBack = task.all_undone && task.status === 'completed';
  return (
    <Badge tone={isTakenBack ? 'plain' : task.partial ? 'warn' : TASK_TONES[task.status]}>{describeTask(task)}</Badge>
  );
}

/** A bar beside a figure that says the same in words. */
export function Meter({ share, tone }: { share: number; tone?: Tone }): VNode {
  return (
    <span class={`meter ${tone ?? (share >= 1 ? 'bad' : share >= 0.8 ? 'warn' : 'info')}`} aria-hidden="true">
      <i style={{ width: `${Math.min(1, share) * 100}%` }} />
    </span>
  );
}
