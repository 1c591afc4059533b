import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, extname } from 'node:path';
import { fileURLToPath } from 'node:url';
import {
  bundleWorkflowCode,
  type BundleOptions,
  type BundlerPlugin,
  type Logger,
  type WorkerPlugin,
  type WorkflowBundleOption,
} from '@temporalio/worker';
import { hashJson } from '../core/values/hash.ts';

const beside = (path: string): string => fileURLToPath(new URL(path, import.meta.url));
const extension = extname(beside(import.meta.url));

const SDK = dirname(createRequire(import.meta.url).resolve('@temporalio/worker'));

type WebpackConfig = Parameters<NonNullable<BundleOptions['webpackConfigHook']>>[0];

/** Makes the options of a bundle of Belayer's workflows from those that the team's config and plugins have given. */
function forBelayer({
  payloadConverterPath,
  preloadModules = [],
  webpackConfigHook,
  ...rest
}: Partial<BundleOptions>): BundleOptions {
  const alias = payloadConverterPath && { [beside(`../workflows/own-converter${extension}`)]: payloadConverterPath };
  const own = (config: WebpackConfig): WebpackConfig => ({
    ...config,
    resolve: { ...config.resolve, alias: { ...(config.resolve?.alias as Record<string, string>), ...alias } },
    plugins: [...(config.plugins ?? []), ownSdk],
  });
  return {
    ...rest,
    workflowsPath: beside(`../workflows/index${extension}`),
    preloadModules: [beside(`../workflows/preload${extension}`), ...preloadModules],
    payloadConverterPath: beside(`../workflows/payload-converter${extension}`),
    webpackConfigHook: (config) => own(webpackConfigHook?.(config) ?? config),
  };
}

/** A bundle must have the worker's own version of the SDK, and the nearest copy may be the team's. */
const ownSdk: NonNullable<WebpackConfig['plugins']>[number] = (compiler) =>
  compiler.hooks.normalModuleFactory.tap('belayer', ({ hooks }) =>
    hooks.beforeResolve.tap('belayer', (wanted) => {
      if (/^@temporalio\/(workflow|common)(\/|$)/.test(wanted.request)) wanted.context = SDK;
    }),
  );

export const bundleOptions: BundleOptions = forBelayer({});

/** For a worker that makes its bundle as it starts. It comes after the team's plugins. */
export const bundlePlugin: WorkerPlugin & BundlerPlugin = { name: 'belayer', configureBundler: forBelayer };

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
