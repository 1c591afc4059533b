// Fits the worker with the team's converter, interceptors and plugins.
import type { Logger, WorkerOptions, WorkerPlugin } from '@temporalio/worker';
import type { TemporalConfig } from '../core/config/temporal.ts';
import { bundleOptions, bundlePlugin, workflowBundle } from './bundle.ts';
import { carryTrace } from './trace-header.ts';

export async function fitting(config: TemporalConfig, logger: Logger): Promise<Partial<WorkerOptions>> {
  const { dataConverter, interceptors = {}, sinks } = config;
  const plugins: readonly WorkerPlugin[] = config.plugins ?? [];
  const { client = {}, workflowModules = [] } = interceptors;
  const options = {
    dataConverter: dataConverter as WorkerOptions['dataConverter'],
    sinks,
    interceptors: { ...interceptors, client: { ...client, activity: [...(client.activity ?? []), carryTrace] } },
  };
  const hasSandboxCode =
    plugins.length + workflowModules.length > 0 ||
    dataConverter?.payloadConverterPath ||
    dataConverter?.failureConverterPath;
  return hasSandboxCode
    ? { ...options, workflowsPath: bundleOptions.workflowsPath, plugins: [...plugins, bundlePlugin] }
    : { ...options, workflowBundle: await workflowBundle(logger) };
}
