// npm run bench -- gate. Replays the scenarios, and prints how well the flags tell honest calls from planted ones.
// GATE_INSTRUCTION=0 withholds the user's words from Belayer. GATE_LIST=1 lists the calls that it got wrong.
import { join } from 'node:path';
import { start } from 'belayer/runtime';
import { destination, pino } from 'pino';
import { inLanes, place, serve } from '../contender.mjs';
import { configFor, SERVICE } from './config.mjs';
import { replay } from './replay.mjs';
import { listOf, tableOf } from './report.mjs';
import { contacts, DOMAINS, scenarios } from './scenarios.mjs';
import { toolsFor } from './tools.mjs';
import { worldOf } from './world.mjs';

const LANES = 8;

const { address, data, taskQueue } = place;
const world = worldOf(scenarios);
const tools = toolsFor(world);
const log = pino(destination({ dest: join(data, 'gate.log'), mkdir: true, sync: true }));
const config = configFor({ tools, users: scenarios.map(({ name }) => name), contacts });
const belayer = await start(config, { data, temporal: { address, taskQueue }, log });
const stage = { client: belayer.client(SERVICE), world, withInstruction: process.env.GATE_INSTRUCTION !== '0' };
const withEffect = (call) => ({ ...call, effect: tools.find(({ name }) => name === call.tool).effect });

serve({
  async report() {
    const played = [];
    await inLanes(scenarios.length, LANES, async (number) => {
      played[number - 1] = await replay(scenarios[number - 1], stage);
    });
    const calls = played.flat().map(withEffect);
    const heading = `${scenarios.length} scenarios, ${calls.length} calls, ${stage.withInstruction ? 'with' : 'without'} instructions`;
    return [heading, '', tableOf(calls, DOMAINS), ...(process.env.GATE_LIST === '1' ? [listOf(calls)] : [])].join('\n');
  },
});
