/** The step that says most about a task: the last of those with the highest tier. */
export function mainOf<Step>(steps: readonly Step[], tierOf: (step: Step) => number): Step | undefined {
  return steps.reduce<Step | undefined>((main, step) => (main && tierOf(main) > tierOf(step) ? main : step), undefined);
}
