// Putting other people's text into a message.

/** Ends it with a full stop, unless it has its own end. */
export function sentence(text: string): string {
  return text.trim().replace(/(?<![.!?])$/, '.');
}

/** Such as `a, b and 3 more`. */
export function listed(items: readonly string[], most: number): string {
  const rest = items.length > most ? ` and ${items.length - most} more` : '';
  return items.slice(0, most).join(', ') + rest;
}

/** Counts code points, so that no character is cut in half. */
export function shortened(text: string, most: number): string {
  return text.replace(new RegExp(`^(.{${most}}).+`, 'su'), '$1…');
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`;
}

export const capital = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);
