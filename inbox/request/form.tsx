import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { Decision } from '../../core/api/inputs.ts';
import type { Outlook } from '../../core/api/outlook.ts';
import type { RequestView } from '../../core/api/requests.ts';
import type { TaskView } from '../../core/api/views.ts';
import type { Refusal } from '../../core/errors/refusal.ts';

export interface FormProps {
  request: RequestView;
  task: TaskView;
  /** Its decisions are all about this request. */
  outlook: Outlook;
  decide: (decision: Decision) => void;
  isBusy: boolean;
  /** Why the last decision was refused. */
  failure: Refusal | undefined;
}

export type Mode = 'start' | 'reject' | 'edit' | 'allow';

export interface ModeProps extends FormProps {
  go: (mode: Mode) => void;
}

/** Where the focus goes when a form replaces the button that had it: never to a control. */
export function FormTitle({ takesFocus, children }: { takesFocus: boolean; children: ComponentChildren }): VNode {
  const title = useRef<HTMLHeadingElement>(null);
  useEffect(() => {
    if (!takesFocus) return;
    title.current?.focus({ preventScroll: true });
    // On a phone its buttons, or a cancel window that has just begun, would otherwise be below the screen.
    title.current?.parentElement?.scrollIntoView({ block: 'nearest' });
  }, []);
  return (
    <h2 ref={title} tabIndex={-1}>
      {children}
    </h2>
  );
}
