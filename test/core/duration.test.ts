import { expect, it } from 'vitest';
import { z } from 'zod';
import { checkConfig } from '../../core/config/settings.ts';
import { orRefuse, type BelayerError } from '../../core/errors/refusal.ts';
import { checkTerms } from '../../core/policy/grants.ts';
import { checkCall } from '../../core/task/intake/submission.ts';
import { checkParameters } from '../../core/tool/parameters.ts';
import { parseDuration } from '../../core/values/duration.ts';
import { defineTool } from '../../index.ts';
import { http } from '../../plugins/tools/http/index.ts';
import { postgres } from '../../plugins/tools/postgres/index.ts';
import { shell } from '../../plugins/tools/shell/index.ts';

const tool = { name: 'a', description: 'A', effect: 'read', input: z.object({}), apply: () => null } as const;
const url = 'postgres://127.0.0.1/unused';

const READERS: Record<string, (text: string) => unknown> = {
  "a limit's window": (window) => checkConfig({ policy: { limits: [{ id: 'a', max_calls: 1, window }] } }),
  'a setting': (undo_period) => checkConfig({ policy: { undo_period } }),
  "a tool's rate": (per) => defineTool({ ...tool, rateLimit: { max: 1, per } }),
  "a call's wait": (wait) => checkCall({ tool: 'a', wait }, new Map([['a', defineTool(tool)]])),
  "a grant's expiry": (expires_in) =>
    orRefuse(checkTerms({ scope: { paths: ['a'] }, expires_in }), 'bad_request', 'The grant'),
  "the HTTP pack's timeout": (timeout) => http({ hosts: ['example.com'], timeout }),
  "the PostgreSQL pack's timeout": (timeout) => postgres({ url, timeout }),
  "a command's timeout": (timeout) =>
    shell({ root: '.', commands: { a: { description: 'A', effect: 'read', run: ['true'], timeout } } }),
  "a PostgreSQL role's duration": async (duration) => {
    const grant = postgres({ url, grants: { roles: ['a'] } }).find(({ name }) => name === 'postgres.grant')!;
    orRefuse(await checkParameters(grant, { role: 'a', member: 'sam', duration }), 'invalid_plan', 'The call');
  },
};

it.each(Object.entries(READERS))('refuses M, which could be minutes or months, in %s', async (_, read) => {
  const problemsOf = async (text: string) => {
    try {
      await read(text);
      return [];
    } catch (error) {
      return (error as BelayerError).problems;
    }
  };
  expect(await problemsOf('1m')).toEqual([]);
  expect(await problemsOf('1M')).toMatchObject([{ remedy: expect.stringMatching(/\bmin\b.*\b30d\b/) }]);
});

it('reads every other unit in either case', () => {
  expect(['1M', ' 1.5 M ', '1MIN', '1 Minute', '1H', '1MS'].map(parseDuration)).toEqual([
    undefined,
    undefined,
    60_000,
    60_000,
    3_600_000,
    1,
  ]);
});
