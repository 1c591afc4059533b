export { loadConfig } from './config/load.ts';
export { start, type Belayer, type StartOptions } from './start.ts';
