// What the parts of `npm run bench` share.
import type { Defer } from '../runtime/process/unwind.ts';

export type Ask = <T = number>(measure: string, argument?: number | object) => Promise<T>;
export type Launch = (file: string, more?: object, execArgv?: string[]) => Promise<Ask>;

export interface Stage {
  launch: Launch;
  defer: Defer;
  address: string;
  folder: string;
}

export const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 5);

export const median = (values: readonly number[]): number =>
  values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? NaN;

export const shown = (value: number): string => value.toFixed(value >= 100 ? 0 : value >= 10 ? 1 : 2);

export const row = (...cells: (string | number)[]): void =>
  console.log(`| ${cells.map((cell) => (typeof cell === 'number' ? shown(cell) : cell)).join(' | ')} |`);
