import { createReadStream } from 'node:fs';
import { MAX_FILE_BYTES, parseDocument } from '../core/document.ts';
import type { Plan } from '../core/plan/schema.ts';
import { BelayerError, invalid, refuse } from '../core/refusal.ts';
import type { FileProblem } from './render/refusal.ts';

export interface PlanFile {
  name: string;
  /** Well-formed data, and no more than that: `checkPlan` or the server judges it. */
  plan: Plan;
  /** Runs a check or a submission, and gives each problem that it throws a line and column in the file. */
  placing<T>(work: (plan: Plan) => Promise<T>): Promise<T>;
}

const CAUSES: Record<string, string> = {
  ENOENT: 'there is no such file',
  EISDIR: 'it is a folder',
  EACCES: 'permission is denied',
};

async function bytesOf(file: string): Promise<Uint8Array> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of (file === '-' ? process.stdin : createReadStream(file)) as AsyncIterable<Buffer>) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > MAX_FILE_BYTES) break;
    }
  } catch (error) {
    const { code = '', message } = error as NodeJS.ErrnoException;
    const remedy = 'Give the path of a YAML or JSON plan, or - for standard input.';
    refuse('bad_request', `Cannot read ${file}: ${CAUSES[code] ?? message}.`, remedy);
  }
  return Buffer.concat(chunks);
}

/** Reads YAML or JSON from a file, or from standard input for `-`. */
export async function readPlanFile(file: string): Promise<PlanFile> {
  const name = file === '-' ? '<stdin>' : file;
  const read = parseDocument(await bytesOf(file));
  if (!read.ok) {
    const problems = read.problems.map((each): FileProblem => ({ path: 'plan', file: name, ...each }));
    throw new BelayerError(invalid(read.code === 'too_large' ? 'too_large' : 'invalid_plan', 'The plan', problems));
  }
  const { document } = read;
  const plan = document.value as unknown as Plan;
  return {
    name,
    plan,
    async placing(work) {
      try {
        return await work(plan);
      } catch (error) {
        if (!(error instanceof BelayerError) || error.problems.length === 0) throw error;
        const inPlan = /^plan(\.|$)/;
        const placed = error.problems
          .filter(({ path }) => inPlan.test(path))
          .map((each): FileProblem => ({ ...each, file: name, ...document.locate(each.path.replace(inPlan, '')) }))
          .toSorted((a, b) => a.line - b.line || a.column - b.column);
        const others = error.problems.filter(({ path }) => !inPlan.test(path));
        throw new BelayerError({ ...error.refusal, problems: [...others, ...placed] });
      }
    },
  };
}
