import { existsSync } from 'node:fs';
import { extname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { bundleWorkflowCode, type BundleOptions, type Logger, type WorkflowBundleOption } from '@temporalio/worker';

const beside = (path: string): string => fileURLToPath(new URL(path, import.meta.url));
const extension = extname(beside(import.meta.url));

export const bundleOptions: BundleOptions = {
  workflowsPath: beside(`../workflows/index${extension}`),
  payloadConverterPath: beside(`../workflows/payload-converter${extension}`),
};

let bundled: Promise<WorkflowBundleOption> | undefined;

/** The bundle that the build made. From source there is none, so one is made. */
export async function workflowBundle(logger: Logger): Promise<WorkflowBundleOption> {
  const codePath = beside('workflow-bundle.js');
  return existsSync(codePath) ? { codePath } : (bundled ??= bundleWorkflowCode({ ...bundleOptions, logger }));
}
