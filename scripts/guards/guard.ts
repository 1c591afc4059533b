export interface Guard {
  /** What goes wrong without it. */
  without: string;
  file: string;
  /** Text that occurs once in the file, and what replaces it. */
  cut: [string, string];
  /** The test that should catch it: its file, and words from its name. */
  test?: [string, string];
}
