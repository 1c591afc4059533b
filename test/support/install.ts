// Gets the tests' servers before the tests start, so that a slow download cannot run into a test's time limit.
import { program, SOURCES } from './programs.ts';

for (const name of Object.keys(SOURCES)) await program(name as keyof typeof SOURCES);
