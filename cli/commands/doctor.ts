import { diagnose } from '../../runtime/doctor/index.ts';
import type { TemporalOptions } from '../options/service.ts';
import { EXIT } from '../process/exit.ts';
import { show } from '../process/output.ts';
import { pad, para, prose, widest } from '../render/layout.ts';
import { dim, green, red, yellow } from '../render/paint.ts';

export async function doctor(options: TemporalOptions): Promise<number> {
  const { data, config, temporalAddress: address, namespace, taskQueue } = options;
  const checks = await diagnose({ data, config, temporal: { address, namespace, taskQueue } });
  const healthy = checks.every(({ status }) => status !== 'failed');
  const marks = { ok: green('✓'), warning: yellow('!'), failed: red('✗') };
  const width = widest(checks.map(({ check }) => check));
  show(options, { healthy, checks }, () =>
    checks.flatMap(({ check, status, message, remedy }) => {
      const margin = ' '.repeat(width + 4);
      const lead = `${marks[status]} ${pad(check, width)}  `;
      const lines = message.split('\n').map((line, index) => para(prose(line), index === 0 ? lead : margin));
      return remedy === null ? lines : [...lines, para(dim(prose(remedy)), margin)];
    }),
  );
  return healthy ? EXIT.done : EXIT.error;
}
