/** Where a value is written, and where those inside it are, by key or index. An object's member is at its key. */
export interface Offsets {
  offset: number;
  members?: Map<string, Offsets>;
}

/** Adds the member of that name, in place of any earlier one. */
export function addMember(parent: Offsets, name: string, offset: number): Offsets {
  const member = { offset };
  (parent.members ??= new Map()).set(name, member);
  return member;
}

/** Follows a dotted path as far as it goes. A key may itself hold dots. */
export function offsetIn({ offset, members }: Offsets, path: string): number {
  for (let end = path.length; end > 0; end = path.lastIndexOf('.', end - 1)) {
    const member = members?.get(path.slice(0, end));
    if (member !== undefined) return offsetIn(member, path.slice(end + 1));
  }
  return offset;
}
