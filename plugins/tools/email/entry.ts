/** One person in an address book, as the file has them. */
export interface Entry {
  name: string;
  addresses: string[];
}
