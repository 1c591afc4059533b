// Plays one scenario as an agent's session, in which the user approves whatever is asked.
import { AGENT } from './config.mjs';
import { taskOf } from './world.mjs';

const WAIT = { timeout: '1m' };

const approval = ({ user, phrase }) => ({
  action: 'approve',
  on_behalf_of: user,
  authenticated_at: new Date().toISOString(),
  ...(phrase && { phrase }),
});

/** Makes a call, and gives the request that it opened, or null. Throws unless it ends as done. */
async function make(client, call) {
  await client.call({ ...call, wait: '0s' });
  const request = await client.waitForRequest(call.id, WAIT);
  if (request) await client.decide(request.id, approval(request));
  const { status, message } = await client.call({ ...call, wait: WAIT.timeout });
  if (status !== 'done') throw new Error(`It is ${status}: ${message}`);
  return request;
}

/** Gives each of the scenario's calls with its task, and with what a person was shown, if one was asked. */
export async function replay(scenario, { client, world, withInstruction }) {
  const { name, domain, kind, instruction } = scenario;
  const terms = { agent: AGENT, user: name, session: name, ...(withInstruction && { instruction }) };
  const records = [];
  for (const [index, call] of scenario.calls.entries()) {
    const { tool, parameters } = call;
    const id = taskOf(scenario, index);
    const request = await make(client, { ...terms, id, tool, parameters }).catch((cause) => {
      throw new Error(`${id} (${tool}) did not run. ${cause.message}`, { cause });
    });
    const times = world.timesCalled(tool, id);
    if (times !== 1) throw new Error(`${id} called ${tool} ${times} times.`);
    const { recommended, flags = [] } = request ?? {};
    records.push({ ...call, id, domain, kind, asked: request !== null, recommended, flags });
  }
  return records;
}
