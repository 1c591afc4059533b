import { createReadStream } from 'node:fs';
import { MAX_FILE_BYTES, parseDocument } from '../../core/document/parse.ts';
import { BelayerError, invalid, refuse, type Code } from '../../core/errors/refusal.ts';
import type { Plan } from '../../core/plan/schema.ts';
import type { Json } from '../../core/values/json.ts';
import type { FileProblem } from '../render/refusal.ts';

interface FileKind {
  /** How a message names it, such as `The plan`. */
  subject: string;
  /** What the paths of its problems start with. */
  root: string;
  /** The code of a file that does not parse. */
  code: Code;
}

export interface DataFile<Value = Json> {
  name: string;
  /** The place of a dotted path, as `file:line:column`. */
  addressOf(path: string): string;
  /** Hands the data to a check or a submission, and gives each problem that it throws a line and column. */
  use<T>(work: (value: Value) => T | Promise<T>): Promise<T>;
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
    const remedy = 'Give the path of a YAML or JSON file, or - for standard input.';
    refuse('bad_request', `Cannot read ${file}: ${CAUSES[code] ?? message}.`, remedy);
  }
  return Buffer.concat(chunks);
}

/** Reads YAML or JSON from a file, or from standard input for `-`. `Value` is a hope: `use` is where it is judged. */
export async function readDataFile<Value = Json>(file: string, kind: FileKind): Promise<DataFile<Value>> {
  const { subject, root, code } = kind;
  const name = file === '-' ? '<stdin>' : file;
  const read = parseDocument(await bytesOf(file));
  if (!read.ok) {
    const problems = read.problems.map((each): FileProblem => ({ path: '', file: name, ...each }));
    throw new BelayerError(invalid(read.code === 'too_large' ? 'too_large' : code, subject, problems));
  }
  const { document } = read;
  if (document.value === null) refuse(code, `${name} is empty.`, 'Check that it was saved, and is the file you meant.');
  const inFile = new RegExp(root === '' ? '^' : `^${root}(\\.|$)`);
  return {
    name,
    addressOf(path) {
      const { line, column } = document.locate(path);
      return `${name}:${line}:${column}`;
    },
    async use(work) {
      try {
        return await work(document.value as Value);
      } catch (error) {
        if (!(error instanceof BelayerError) || error.problems.length === 0) throw error;
        const placed = error.problems
          .filter(({ path }) => inFile.test(path))
          .map((each): FileProblem => ({ ...each, file: name, ...document.locate(each.path.replace(inFile, '')) }))
          .toSorted((a, b) => a.line - b.line || a.column - b.column);
        const others = error.problems.filter(({ path }) => !inFile.test(path));
        throw new BelayerError({ ...error.refusal, problems: [...others, ...placed] });
      }
    },
  };
}

export function readPlanFile(file: string): Promise<DataFile<Plan>> {
  return readDataFile<Plan>(file, { subject: 'The plan', root: 'plan', code: 'invalid_plan' });
}
