// How far a request's approvals have come.
import type { RequestView } from '../../api/requests.ts';
import { describeApprovers } from '../words.ts';

type Asked = Pick<RequestView, 'status' | 'approvers'>;
type Demand = Asked['approvers'][number];

const isMet = ({ approved_by: by, quorum }: Demand): boolean => by.length >= quorum;

function progressOf(demand: Demand): string {
  const by = demand.approved_by.join(', ');
  if (demand.is_due) return by ? `Their turn now; so far ${by}` : 'Their turn now';
  return isMet(demand) ? `Approved by ${by}` : 'Not yet their turn';
}

/** A line for each demand. Where an open request has several, each says how it stands. */
export function describeTurns(request: Asked & Pick<RequestView, 'reauth_required'>): string[] {
  const { approvers, status } = request;
  return describeApprovers(request).map((line, position) => {
    const demand = status === 'open' && approvers.length > 1 ? approvers[position] : undefined;
    return demand ? `${line}. ${progressOf(demand)}` : line;
  });
}
