import { chromium, type Browser } from 'playwright-core';
import { program } from './programs.ts';

export async function launchBrowser(): Promise<Browser> {
  return chromium.launch({
    executablePath: await program('chromium-headless-shell'),
    args: ['--disable-gpu', '--disable-quic'],
  });
}
