/** Model APIs take names of at most 64 letters, digits, _ and -. Gives each tool such a name, and no two the same. */
export function byPlainName<Tool extends { name: string }>(tools: readonly Tool[]): Map<string, Tool> {
  const named = new Map<string, Tool>();
  for (const tool of tools) {
    const plain = tool.name.replaceAll(/[^\w-]/g, '_');
    let name = plain.slice(0, 64);
    for (let count = 2; named.has(name); count += 1) name = `${plain.slice(0, 58)}_${count}`;
    named.set(name, tool);
  }
  return named;
}
