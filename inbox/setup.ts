// Runs before any other module.
import { options, type ComponentChildren } from 'preact';
import { z } from 'zod';
import { visible } from '../core/values/visible.ts';

// Otherwise zod tries `new Function`, which the content security policy reports.
z.config({ jitless: true });

function spelt(children: ComponentChildren): ComponentChildren {
  if (Array.isArray(children)) return children.map(spelt);
  return typeof children === 'string' ? visible(children) : children;
}

// All text passes through here, so no page can forget to spell out escapes and direction overrides.
options.vnode = ({ props }) => {
  if (typeof props === 'object' && 'children' in props) props.children = spelt(props.children);
};
