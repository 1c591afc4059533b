/** Where a value is written, and the values inside it. Those are found on demand, as few are ever asked for. */
export interface Place {
  offset: number;
  child: (key: string) => Place | undefined;
}

/** The members of a list or an object, in whatever form their parser has them. */
export type Members<Member> = readonly Member[] | Map<string, Member>;

export function place<Member>(
  offset: number,
  find: () => Members<Member>,
  addressOf: (member: Member) => Place,
): Place {
  let members: Members<Member> | undefined;
  const asked = new Map<string, Place>();
  const child = (key: string): Place | undefined => {
    members ??= find();
    const member = members instanceof Map ? members.get(key) : /^\d+$/.test(key) ? members[Number(key)] : undefined;
    if (member !== undefined && !asked.has(key)) asked.set(key, addressOf(member));
    return asked.get(key);
  };
  return { offset, child };
}

/** Follows a dotted path as far as it goes. A key may itself hold dots. */
export function offsetIn(from: Place, path: string): number {
  for (let end = path.length; end > 0; end = path.lastIndexOf('.', end - 1)) {
    const child = from.child(path.slice(0, end));
    if (child !== undefined) return offsetIn(child, path.slice(end + 1));
  }
  return from.offset;
}
