import type { VNode } from 'preact';
import { visibleLine } from '../../core/values/visible.ts';
import type { Option } from '../../core/view/sections/types.ts';

export function OptionText({ label, rest, isDefault }: Option): VNode {
  return (
    <>
      {visibleLine(label)} {isDefault && <span class="muted">(default)</span>}
      <small>{visibleLine(rest)}</small>
    </>
  );
}

/** The options of a question that can no longer be answered. */
export function Options({ label, options }: { label: string; options: Option[] }): VNode {
  return (
    <figure class="sheet">
      <figcaption>{label}</figcaption>
      {options.map((option) => (
        <p>
          <OptionText {...option} />
        </p>
      ))}
    </figure>
  );
}
