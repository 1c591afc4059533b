// The foot of the terminal while a task moves by itself: a spinner or a countdown, and the keys that act on it.
import { emitKeypressEvents, type Key } from 'node:readline';
import type { TaskView } from '../../core/view/schema.ts';
import { clock } from '../../core/view/time.ts';
import { visibleLine } from '../../core/view/visible.ts';
import { layout, para, type Line } from '../render/layout.ts';
import { bold, cyan, dim, yellow } from '../render/paint.ts';
import { stagedStep } from '../render/task.ts';

const FRAMES = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const FRAME_MS = 100;

const DOING: Partial<Record<TaskView['status'], string>> = {
  planning: 'Building the plan',
  rolling_back: 'Rolling back',
  halted: 'Halted until an operator resets the breaker',
  waiting: 'Waiting for a decision',
  needs_attention: 'Waiting for a decision',
};

export function liveLines(task: TaskView, now: number): Line[] {
  const { steps } = task.plan;
  const staged = stagedStep(task);
  const step = staged ?? steps.find(({ status }) => status === 'applying');
  const position = step ? `${dim(`${step.step}/${steps.length}`)} ` : '';
  const summary = visibleLine(step?.summary.slice(0, 200) ?? '');
  if (staged?.runs_at) {
    const keys = `${dim('press')} ${bold('c')} ${dim('to cancel,')} ${bold('r')} ${dim('to run it now')}`;
    const countdown = `Runs in ${bold(clock(Date.parse(staged.runs_at) - now))}`;
    return [para(`${summary}\n${countdown}  ${keys}`, `  ${yellow('◷')} ${position}${yellow('staged   ')}  `)];
  }
  const spinner = cyan(FRAMES.charAt(Math.floor(now / FRAME_MS) % FRAMES.length));
  if (step === undefined) return [para(dim(DOING[task.status] ?? 'Working'), `  ${spinner} `)];
  return [para(summary, `  ${spinner} ${position}${cyan('running  ')}  `)];
}

/** Draws until the returned function is called, which wipes it. Other keys are swallowed, so none reaches a prompt. */
export function showLive(task: TaskView, onKey: (name: string) => void): () => void {
  const { stdin, stdout } = process;
  let drawn = '';
  const draw = (frame: string): void => {
    if (frame === drawn) return;
    const rows = drawn.split('\n').length - 1;
    stdout.write(`${rows > 0 ? `\u001b[${rows}A` : ''}\r\u001b[J${frame}`);
    drawn = frame;
  };
  const tick = (): void => draw(layout(liveLines(task, Date.now()), Math.min((stdout.columns || 80) - 1, 100)));
  const pressed = (_text: string, key: Key): void => {
    // Raw mode keeps the terminal from raising the signal itself.
    if (key.ctrl && key.name === 'c') process.emit('SIGINT', 'SIGINT');
    else if (!key.ctrl && !key.meta && key.name !== undefined) onKey(key.name);
  };
  emitKeypressEvents(stdin);
  stdin.setRawMode(true).on('keypress', pressed).resume();
  tick();
  const timer = setInterval(tick, FRAME_MS);
  return () => {
    clearInterval(timer);
    draw('');
    stdin.off('keypress', pressed).setRawMode(false).pause();
  };
}
