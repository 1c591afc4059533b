/**
 * Checked options, with the type that their `name` was given with. A pack's `Name` defaults to its default name, so
 * that holds where none was given too.
 */
export function named<Name extends string, Checked extends { name: string }>(
  _options: { name?: Name },
  checked: Checked,
): Omit<Checked, 'name'> & { name: Name } {
  return checked as Checked & { name: Name };
}
