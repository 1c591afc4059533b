export { runTask } from './follower.ts';
export { task } from './task.ts';
