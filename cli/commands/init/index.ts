import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { refuse } from '../../../core/errors/refusal.ts';
import { findConfig } from '../../../runtime/config/find.ts';
import type { Globals } from '../../options/command.ts';
import { show } from '../../process/output.ts';
import { hintFor } from '../../render/hint.ts';
import { blocks, commands, fields } from '../../render/layout.ts';
import { SCAFFOLD } from './scaffold.ts';

const PLAN = 'plan.yaml';

function create(file: string, content: string): void {
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content, { flag: 'wx' });
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    refuse('cannot_start', `Cannot write ${file} (${code}).`, 'Run this in a folder that you may write to.');
  }
}

export async function init(options: Globals): Promise<void> {
  const files = Object.entries({
    [options.config ?? findConfig() ?? 'belayer.config.ts']: SCAFFOLD.config,
    [PLAN]: SCAFFOLD.plan,
  });
  const kept = files.map(([file]) => file).filter((file) => existsSync(file));
  const missing = files.filter(([file]) => !kept.includes(file));
  for (const [file, content] of missing) create(file, content);
  const created = missing.map(([file]) => file);
  show(options, { created, kept }, () =>
    blocks(
      fields([
        ['Created', created.join(', ')],
        ['Kept', kept.join(', ')],
      ]),
      commands([['To run the plan, being asked at each gate', hintFor(options)('run', PLAN)]]),
    ),
  );
}
