import type { VNode } from 'preact';

const RING = 'M2.5 10a7.5 7.5 0 1 0 15 0a7.5 7.5 0 1 0-15 0';

const PATHS = {
  agent: 'M4 7h12v9H4zM10 7V3.5M7.5 11v1M12.5 11v1',
  alert: 'M10 3 18 16.5H2zM10 8.5v3.5M10 14.2v.1',
  back: 'M12 4.5 6.5 10l5.5 5.5',
  bolt: 'M11 2.5 4.5 11H9.5L9 17.5 15.5 9H10.5z',
  chart: 'M4 16.5v-6M10 16.5v-13M16 16.5v-9',
  check: 'M4.5 10.5 8.5 14.5 15.5 6',
  clock: `${RING}M10 6v4l2.7 1.7`,
  cross: 'M5.5 5.5l9 9M14.5 5.5l-9 9',
  dash: 'M5.5 10h9',
  flag: 'M5 17.5V3.5h10.5L13 7.2l2.5 3.8H5',
  gauge: 'M4 15.5a7.5 7.5 0 1 1 12 0M10 11.5l3-4',
  inbox: 'M3 11l2-7h10l2 7v5H3zM3 11h4l1 2h4l1-2h4',
  info: `${RING}M10 9.5v4M10 6.6v.1`,
  key: 'M3 13a3.7 3.7 0 1 0 7.4 0a3.7 3.7 0 1 0-7.4 0M9.5 10.3 16 3.8M13.7 6.2l2.5 2.5',
  list: 'M7.5 5H17M7.5 10H17M7.5 15H17M3.5 5h.1M3.5 10h.1M3.5 15h.1',
  next: 'M3.5 10h13M11.5 5l5 5-5 5',
  undo: 'M7.5 4 3.5 8l4 4M3.5 8H12a4 4 0 0 1 0 8H9',
};
export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): VNode {
  return (
    <svg class="icon" viewBox="0 0 20 20" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
