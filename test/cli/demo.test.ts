import { execFile } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { folderWith } from '../support/folder.ts';
import { startSmtp } from '../support/smtp.ts';

const MAIN = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));

test('with no terminal the demo plays the approver through both acts, and leaves nothing behind', async () => {
  const real = await startSmtp();
  onTestFinished(() => real.stop());
  const folder = folderWith();
  const env = { ...process.env, TMPDIR: folder, SMTP_URL: real.url, NO_COLOR: '1' };

  const { stdout } = await promisify(execFile)(process.execPath, [MAIN, 'demo'], { cwd: folder, env });

  const [opening, dinner = '', birthday = ''] = stdout.split(/^Act \d/m);
  expect(opening).toContain('the demo is playing the approver');
  // The plan, then the booking with the e-mail.
  expect(dinner.match(/Playing the approver: approved/g)).toHaveLength(2);
  expect(dinner).toMatch(/B1 +Trattoria Verde +Friday 19:30 +confirmed/);
  expect(dinner).toMatch(/New in the mail catcher\n.*\n +To +sam@example.com\n.*\n.*Trattoria Verde, 12 Mill Lane/);
  expect(birthday).toContain('The kitchen has run out of birthday cake');
  expect(birthday).toMatch(/B2 +Osteria del Ponte +Saturday 20:00 +cancelled/);
  expect(birthday).toMatch(/New in the mail catcher\n +Nothing/);
  expect(real.connections).toBe(0);
  expect(readdirSync(folder)).toEqual([]);
});
