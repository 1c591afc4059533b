export { loadConfig } from './load-config.ts';
export { start, type Belayer, type StartOptions } from './start.ts';
