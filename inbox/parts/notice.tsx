import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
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

/** The refusal of something that a person has just asked for. On a small screen it may be out of sight, so it is scrolled to. */
export function Refused({ refusal }: { refusal: Refusal | undefined }): VNode | null {
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => {
    // A form that has put the focus on the field at fault has shown the way already.
    if (document.activeElement?.ariaInvalid !== 'true') box.current?.scrollIntoView({ block: 'nearest' });
  }, [refusal]);
  return refusal ? (
    <div ref={box} class="refused">
      <Failure refusal={refusal} />
    </div>
  ) : null;
}
