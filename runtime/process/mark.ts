import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

/** Names one process for good. A pid alone does not: the system hands it out again. */
export interface ProcessMark {
  pid: number;
  started: string | null;
}

export function markOf(pid: number): ProcessMark {
  return { pid, started: startOf(pid) };
}

export function isRunning(mark: ProcessMark | undefined): mark is ProcessMark {
  if (typeof mark?.started !== 'string' || !Number.isInteger(mark.pid)) return false;
  return startOf(mark.pid) === mark.started;
}

/** Null for a process that has ended, even if nobody has collected its exit status yet. */
function startOf(pid: number): string | null {
  try {
    if (process.platform === 'linux') {
      const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
      // The fields that follow the program's name, which may itself hold spaces and brackets.
      const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
      const [state, threads, ticksAfterBoot] = [fields[0], fields[17], fields[19]];
      if (state === 'Z' && threads === '1') return null;
      return `${readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim()} ${ticksAfterBoot}`;
    }
    if (process.platform === 'win32') {
      return outputOf('powershell', '-NoProfile', '-Command', `(Get-Process -Id ${pid}).StartTime.Ticks`) || null;
    }
    // By its path, because a desktop application may start Belayer with a PATH that lacks it.
    return (
      /^[^Z\s]\S*\s+(.+)/.exec(outputOf('/bin/ps', '-o', 'stat=', '-o', 'lstart=', '-p', String(pid)))?.[1] ?? null
    );
  } catch {
    return null;
  }
}

function outputOf(program: string, ...args: string[]): string {
  const env = { ...process.env, LC_ALL: 'C', TZ: 'UTC' };
  return execFileSync(program, args, { env, encoding: 'utf8', stdio: ['ignore', 'pipe', 'ignore'] }).trim();
}
