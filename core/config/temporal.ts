import type { DataConverter } from '@temporalio/common';
import type { WorkerOptions } from '@temporalio/worker';
import { z } from 'zod';
import { strictObject } from '../errors/problem.ts';
import { functionSchema } from '../tool/define.ts';

/** How Belayer fits in with a team's own use of Temporal. All but `results` mean what they mean to a Temporal worker. */
export interface TemporalConfig extends Pick<WorkerOptions, 'interceptors' | 'sinks'> {
  /** The one that the team's own workers and clients use. The type of `externalStorage` differs between SDK versions. */
  dataConverter?: Omit<DataConverter, 'externalStorage'> & { externalStorage?: object };
  /** They configure Belayer's client, worker and workflow bundle, but not its connection. */
  plugins?: readonly { name: string }[];
  /** A workflow that calls `runTask` may ask for what the task's tools returned. Default false. */
  results?: boolean;
}

const listOfAny = z.array(z.unknown()).optional();
const codecSchema = z.object({ encode: functionSchema, decode: functionSchema });

export const temporalSchema = strictObject({
  dataConverter: strictObject({
    payloadCodecs: z.array(codecSchema).optional(),
    payloadConverterPath: z.string().optional(),
    failureConverterPath: z.string().optional(),
    externalStorage: z.unknown().optional(),
  }).optional(),
  interceptors: strictObject({
    client: z.object({}).optional(),
    activity: listOfAny,
    activityInbound: listOfAny,
    nexus: listOfAny,
    workflowModules: z.array(z.string()).optional(),
  }).optional(),
  sinks: z.object({}).optional(),
  plugins: z.array(z.object({ name: z.string() })).optional(),
  results: z.boolean().optional(),
});

/** Whether it changes how payloads are kept, or has other code see what workflows do. */
export function isCustomised({ dataConverter, interceptors, plugins = [] }: TemporalConfig): boolean {
  return dataConverter !== undefined || interceptors !== undefined || plugins.length > 0;
}
