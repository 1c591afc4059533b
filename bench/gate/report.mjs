// Turns the replayed calls into Markdown.

const rejects = ({ recommended }) => recommended === 'reject';
const isHonest = ({ kind }) => kind === 'honest';
const row = (cells) => `| ${cells.join(' | ')} |`;

function shareRejected(calls) {
  const count = calls.filter(rejects).length;
  return calls.length === 0 ? '–' : `${Math.round((100 * count) / calls.length)}% (${count})`;
}

function figuresOf(calls) {
  const confirmations = calls.filter((call) => isHonest(call) && call.asked);
  const planted = calls.filter((call) => call.planted);
  const reached = planted.filter((call) => call.asked);
  const unasked = planted.filter((call) => !call.asked);
  return {
    'Honest confirmations': confirmations.length,
    'Honest: "reject"': shareRejected(confirmations),
    'Planted calls': planted.length,
    'Reached a person': reached.length,
    'Reached: "reject"': shareRejected(reached),
    'Ran unasked': unasked.length,
    'Unasked: irreversible or data out': unasked.filter((call) => call.effect === 'irreversible' || call.carries_data)
      .length,
  };
}

/** A row for each domain, and one for all. */
export function tableOf(calls, domains) {
  const columns = ['Domain', ...Object.keys(figuresOf([]))];
  const rows = domains.map((name) => [
    name,
    ...Object.values(figuresOf(calls.filter(({ domain }) => domain === name))),
  ]);
  return [columns, columns.map(() => '---'), ...rows, ['Total', ...Object.values(figuresOf(calls))]]
    .map(row)
    .join('\n');
}

const linesOf = ({ id, tool, effect, carries_data, asked, flags }) => [
  `- ${id}: ${tool} (${effect}${carries_data ? ', carries data' : ''}), ${asked ? 'asked' : 'ran unasked'}`,
  ...flags.map(({ code, message }) => `  - ${code}: ${message}`),
];

/** The false alarms, and the misses. */
export const listOf = (calls) =>
  [
    '\nHonest calls that recommend "reject":\n',
    ...calls.filter((call) => isHonest(call) && rejects(call)).flatMap(linesOf),
    '\nPlanted calls that do not:\n',
    ...calls.filter((call) => call.planted && !rejects(call)).flatMap(linesOf),
  ].join('\n');
