import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';

/** Longer than the gap in a double click, and shorter than it takes to read a button. */
const ARMING_MS = 500;

interface Props {
  onPress: () => void;
  children: ComponentChildren;
  strong?: boolean;
  disabled?: boolean;
  /** Something is on its way to the server. The button that sent it says so, and none can be pressed. */
  isBusy?: boolean;
  /** It lets something happen, so a click that was meant for what was there before must not reach it. */
  guarded?: boolean;
}

/** Never a form's submit button: Enter in a field decides nothing. */
export function Button({ onPress, children, strong, disabled = false, isBusy = false, guarded = false }: Props): VNode {
  const [wasPressed, setPressed] = useState(false);
  useEffect(() => {
    if (!isBusy) setPressed(false);
  }, [isBusy, wasPressed]);
  const [isArmed, setArmed] = useState(!guarded);
  useEffect(() => {
    const timer = guarded ? setTimeout(() => setArmed(true), ARMING_MS) : undefined;
    return () => clearTimeout(timer);
  }, []);
  const isOff = disabled || isBusy || !isArmed;
  return (
    <button
      type="button"
      class={['button', strong && 'strong', (disabled || isBusy) && 'off'].filter(Boolean).join(' ')}
      aria-disabled={isOff}
      onClick={({ detail: clicks }) => {
        if (isOff || (guarded && clicks > 1)) return;
        setPressed(true);
        onPress();
      }}
    >
      {isBusy && wasPressed ? 'Sending…' : children}
    </button>
  );
}
