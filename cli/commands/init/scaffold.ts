const CONFIG = `import { mkdir, rm, writeFile } from 'node:fs/promises';
import { defineConfig, defineTool, NotApplied } from 'belayer';
import { email } from 'belayer/tools/email';
import { z } from 'zod';

// A tool says what it does to the world. From that, Belayer works out who must agree before it runs.
const saveNote = defineTool({
  name: 'notes.save',
  description: 'Save a note as a new file in notes/',
  effect: 'write',
  input: z.object({ text: z.string() }),
  output: z.object({ path: z.string() }),
  preview: () => ({ summary: 'Save a note in notes/', undo: 'Deletes the file' }),
  async apply({ text }) {
    const path = \`notes/\${crypto.randomUUID()}.txt\`;
    // NotApplied says that certainly nothing happened. Any other error leaves the outcome unknown.
    await mkdir('notes', { recursive: true }).catch(() => {
      throw new NotApplied('The folder notes/ cannot be made.');
    });
    await writeFile(path, text);
    return { path };
  },
  undo: (_parameters, { path }) => rm(path, { force: true }),
});

export default defineConfig({
  // Mail goes to SMTP_URL. Where that is not set, \`belayer dev\` catches it, and none leaves this machine.
  tools: [saveNote, ...email({ from: 'Belayer <belayer@example.com>' })],
  users: { local: { contacts: ['sam@example.com'] } },
  // Short, so that you can watch it pass. The default is 5m.
  policy: { cancel_window: '15s' },
});
`;

const PLAN = `task_description: Save a note and tell Sam
steps:
  - id: note
    tool: notes.save
    parameters:
      text: Lunch is on Friday at noon.

  - id: mail
    tool: email.send
    reason: Sam asked to be told
    parameters:
      to: [sam@example.com]
      subject: Lunch on Friday
      body: { $text: 'The details are in {{note.path}}.' }
`;

/** What `belayer init` writes. */
export const SCAFFOLD = { config: CONFIG, plan: PLAN };
