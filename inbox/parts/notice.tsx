import type { ComponentChildren, VNode } from 'preact';
import type { Refusal } from '../../core/errors/refusal.ts';
import { Icon, type IconName } from './icon.tsx';

export type Tone = 'plain' | 'info' | 'good' | 'warn' | 'bad';

interface Props {
  tone: Tone;
  title: ComponentChildren;
  icon?: IconName;
  children?: ComponentChildren;
}

export function Notice({ tone, title, icon, children }: Props): VNode {
  return (
    <div class={`notice ${tone}`}>
      <Icon name={icon ?? (tone === 'bad' || tone === 'warn' ? 'alert' : 'info')} />
      <div>
        <p class="notice-title text">{title}</p>
        {children}
      </div>
    </div>
  );
}

export function Failure({ refusal }: { refusal: Refusal | undefined }): VNode | null {
  if (!refusal) return null;
  return (
    <div role="alert">
      <Notice tone="bad" title={refusal.message}>
        {refusal.problems?.map(({ path, message, remedy }) => (
          <p>
            {path && <code>{path}</code>} {message} {remedy}
          </p>
        ))}
        <p>{refusal.remedy}</p>
      </Notice>
    </div>
  );
}
