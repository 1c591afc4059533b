import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, extname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { bundleWorkflowCode, type BundleOptions, type Logger, type WorkflowBundleOption } from '@temporalio/worker';
import { hashJson } from '../core/values/hash.ts';

const beside = (path: string): string => fileURLToPath(new URL(path, import.meta.url));
const extension = extname(beside(import.meta.url));

export const bundleOptions: BundleOptions = {
  workflowsPath: beside(`../workflows/index${extension}`),
  preloadModules: [beside(`../workflows/preload${extension}`)],
  payloadConverterPath: beside(`../workflows/payload-converter${extension}`),
};

/** The bundle that the build made. From source there is none, so one is made, and kept until its sources change. */
export async function workflowBundle(logger: Logger): Promise<WorkflowBundleOption> {
  const built = beside('workflow-bundle.js');
  if (existsSync(built)) return { codePath: built };
  const workflows = readdirSync(beside('../workflows')).map((name) => `workflows/${name}`);
  const core = ['protocol', 'values/scan', 'values/bounds'].map((name) => `core/${name}${extension}`);
  const sources = [...workflows, ...core, 'package.json'].map((path) => readFileSync(beside(`../${path}`), 'utf8'));
  const codePath = beside(`../node_modules/.cache/belayer/${hashJson(sources)}.js`);
  if (!existsSync(codePath)) {
    const { code } = await bundleWorkflowCode({ ...bundleOptions, logger });
    const partial = `${codePath}.${randomUUID()}`;
    mkdirSync(dirname(codePath), { recursive: true });
    writeFileSync(partial, code);
    renameSync(partial, codePath);
  }
  return { codePath };
}
