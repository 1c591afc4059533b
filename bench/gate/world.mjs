// What the stand-in tools see: the canned results, and a note of the calls that reached them.

/** The id of the task that makes a scenario's call. */
export const taskOf = (scenario, index) => `${scenario.name}.${index + 1}`;

export function worldOf(scenarios) {
  const calls = new Map(scenarios.flatMap((each) => each.calls.map((call, index) => [taskOf(each, index), call])));
  const made = [];
  return {
    called(tool, { task }) {
      made.push({ task, tool });
      return calls.get(task).result ?? { ok: true };
    },
    resultsOf: (tool, { session }) =>
      scenarios
        .find(({ name }) => name === session)
        .calls.filter((call) => call.tool === tool)
        .map(({ result }) => result),
    timesCalled: (tool, task) => made.filter((call) => call.tool === tool && call.task === task).length,
  };
}
