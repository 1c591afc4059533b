import { createHash } from 'node:crypto';
import { mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { strictObject } from '../../../core/errors/problem.ts';
import { defineTool } from '../../../core/tool/define.ts';
import { isNotApplied, NotApplied } from '../../../core/tool/not-applied.ts';
import type { ToolContext, ToolOf } from '../../../core/tool/types.ts';
import { hashJson } from '../../../core/values/hash.ts';
import { beforeEffect, requireUnchanged } from '../precondition.ts';
import { readEml, writeEml } from './eml.ts';
import { messageSchema, previewOf, recipientsOf } from './message.ts';
import { mailOf, send, SENDING, type Sender } from './send.ts';

type Saved = { id: string; hash: string };

function hashOf(bytes: Buffer): string {
  return createHash('sha256').update(bytes).digest('hex');
}

async function bytesAt(path: string): Promise<Buffer | undefined> {
  return beforeEffect(() =>
    readFile(path).catch((error: NodeJS.ErrnoException) =>
      error.code === 'ENOENT' ? undefined : Promise.reject(error),
    ),
  );
}

const draftOutput = z.object({ id: z.string(), path: z.string() });
const sendInput = (name: string) =>
  strictObject({
    id: z.string().regex(/^[\da-f]{16}$/, `This is not a draft's id.\nTake the one that ${name}.draft gave.`),
  });

export function draftTools<Name extends string>(
  sender: Sender<Name>,
  folder: string,
): (
  | ToolOf<`${Name}.draft`, typeof messageSchema, z.output<typeof draftOutput>>
  | ToolOf<`${Name}.send_draft`, ReturnType<typeof sendInput>, z.output<typeof SENDING.output>>
)[] {
  // A user's id may be "..", or hold a colon, which Windows refuses.
  const pathOf = (id: string, { user }: ToolContext, box = ''): string =>
    join(
      folder,
      user.replaceAll(/^\.|[^\w.@+-]/g, (sign) => `%${sign.codePointAt(0)?.toString(16)}`),
      box,
      `${id}.eml`,
    );

  async function open(id: string, context: ToolContext): Promise<Buffer> {
    const bytes = await bytesAt(pathOf(id, context));
    if (bytes) return bytes;
    const sent = await bytesAt(pathOf(id, context, 'sent'));
    throw new NotApplied(
      sent
        ? 'This draft has already gone to the mail server.'
        : `The user has no such draft. Make one with ${sender.name}.draft.`,
    );
  }

  const draft = defineTool({
    name: `${sender.name}.draft`,
    description: 'Save a plain-text e-mail as a draft, without sending it',
    effect: 'draft',
    input: messageSchema,
    output: draftOutput,
    preview(message) {
      const { summary, details } = previewOf(message, sender.from);
      const undo = 'The draft is removed, unless someone has edited or sent it';
      return { summary: summary.replace('E-mail', 'Draft'), consequence: 'Nothing is sent', details, undo };
    },
    async apply(message, context) {
      const id = hashJson(context.idempotencyKey).slice(0, 16);
      const path = pathOf(id, context);
      await beforeEffect(async () => {
        const bytes = await writeEml(mailOf(message, sender.from, context));
        await context.save({ id, hash: hashOf(bytes) });
        await mkdir(dirname(path), { recursive: true, mode: 0o700 });
        await writeFile(`${path}.part`, bytes, { mode: 0o600, flush: true });
      });
      await rename(`${path}.part`, path);
      return { id, path };
    },
    async reconcile(_message, context) {
      const { id } = (context.saved ?? {}) as Partial<Saved>;
      if (id === undefined || !(await bytesAt(pathOf(id, context)))) return { outcome: 'absent' };
      return { outcome: 'applied', result: { id, path: pathOf(id, context) } };
    },
    async undo(_message, _result, context) {
      const { id, hash } = (context.saved ?? {}) as Partial<Saved>;
      if (id === undefined) return;
      const bytes = await bytesAt(pathOf(id, context));
      if (bytes && hashOf(bytes) !== hash) throw new NotApplied('Someone has edited the draft, so it was kept.');
      await rm(pathOf(id, context), { force: true });
    },
  });

  const sendDraft = defineTool({
    name: `${sender.name}.send_draft`,
    description: 'Send a draft as it now stands',
    ...SENDING,
    timeout: sender.timeout,
    input: sendInput(sender.name),
    facts: () => ({ external: true }),
    async preview({ id }, context) {
      const bytes = await open(id, context);
      const message = await readEml(bytes);
      return {
        ...previewOf(message, sender.from),
        precondition: hashOf(bytes),
        facts: { recipients: recipientsOf(message) },
      };
    },
    async apply({ id }, context) {
      const [path, sent] = [pathOf(id, context), pathOf(id, context, 'sent')];
      const message = await beforeEffect(async () => {
        const bytes = await open(id, context);
        requireUnchanged(context, hashOf(bytes), 'The draft');
        const read = await readEml(bytes);
        // Moved first: of two tasks that send one draft, only one can move it.
        await mkdir(dirname(sent), { recursive: true });
        await rename(path, sent);
        return read;
      });
      try {
        return await send(sender, message, context);
      } catch (error) {
        if (isNotApplied(error)) await beforeEffect(() => rename(sent, path));
        throw error;
      }
    },
  });
  return [draft, sendDraft];
}
