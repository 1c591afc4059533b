import { clientFor } from '../connect/connection.ts';
import type { ClientOptions } from '../options/command.ts';
import { show, showList } from '../process/output.ts';
import { hintFor } from '../render/hint.ts';
import { blocks } from '../render/layout.ts';
import { breakerLines } from '../render/policy.ts';

export async function listBreakers(options: ClientOptions): Promise<void> {
  const page = await (await clientFor(options)).breakers();
  showList(options, page, 'No breakers.', (items) =>
    blocks(...items.map((breaker) => breakerLines(breaker, hintFor(options)))),
  );
}

export async function tripBreaker(options: ClientOptions, id: string): Promise<void> {
  const breaker = await (await clientFor(options)).tripBreaker(id);
  show(options, breaker, () => breakerLines(breaker, hintFor(options)));
}

export async function resetBreaker(options: ClientOptions, id: string): Promise<void> {
  const breaker = await (await clientFor(options)).resetBreaker(id);
  show(options, breaker, () => breakerLines(breaker, hintFor(options)));
}
