import { defineConfig, type Config } from 'belayer';
import { email } from 'belayer/tools/email';
import { restaurantTools } from './tools.ts';

export interface DinnerOptions {
  restaurants: string;
  /** Default: `SMTP_URL`, which `belayer dev` points at its mail catcher. */
  smtp?: string;
  /** Default `15s`, where a real policy would keep its five minutes. */
  cancelWindow?: string;
}

export function dinnerConfig({ restaurants, smtp, cancelWindow = '15s' }: DinnerOptions): Config {
  return defineConfig({
    tools: [...restaurantTools(restaurants), ...email({ url: smtp, from: 'Dinner <dinner@example.com>' })],
    // Mail to anyone else is flagged.
    users: { local: { contacts: ['sam@example.com'] } },
    policy: { cancel_window: cancelWindow },
  });
}

export default dinnerConfig({ restaurants: process.env.RESTAURANTS_URL ?? 'http://127.0.0.1:7412' });
