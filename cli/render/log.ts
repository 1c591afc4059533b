import { asText, type Json } from '../../core/values/json.ts';
import { visibleLine } from '../../core/values/visible.ts';
import { dim, red, yellow } from './paint.ts';

const WARN = 40;
const ERROR = 50;

/** A JSON line of the log, for a person: the local time, what happened, and then the other fields. */
export function logLine(json: string): string {
  const { level, time, msg = '', pid: _pid, ...rest } = JSON.parse(json) as Entry;
  const fields = Object.entries(rest).map(([name, value]) =>
    visibleLine(`${name}=${typeof value === 'string' && /^\S+$/.test(value) ? value : JSON.stringify(value)}`),
  );
  const marks = level >= ERROR ? [red('error')] : level >= WARN ? [yellow('warning')] : [];
  const words = [
    dim(new Date(time).toTimeString().slice(0, 8)),
    ...marks,
    visibleLine(asText(msg)),
    ...fields.map(dim),
  ];
  return `${words.join(' ')}\n`;
}

interface Entry extends Record<string, unknown> {
  level: number;
  time: number;
  msg?: Json;
}
