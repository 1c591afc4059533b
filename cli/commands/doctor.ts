import { act } from '../options/command.ts';
import { temporalCommand, type TemporalOptions } from '../options/service.ts';
import { EXIT } from '../process/exit.ts';
import { show } from '../process/output.ts';
import { pad, para, prose, widest } from '../render/layout.ts';
import { dim, green, red, yellow } from '../render/paint.ts';

export const doctor = temporalCommand('doctor', {
  summary: 'Check Temporal, the ledger, its key, the tools and the channels',
  more: 'Run it where a worker runs, with the same environment. It changes nothing, and exits 1 if a check fails.',
  examples: ['doctor', 'doctor --temporal-address temporal.internal:7233'],
}).action(
  act(async (options: TemporalOptions) => {
    const { data, config, temporalAddress: address, namespace, taskQueue } = options;
    const { diagnose } = await import('../../runtime/doctor/index.ts');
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
  }),
);
