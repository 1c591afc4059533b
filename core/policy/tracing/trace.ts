// The search for the values of some calls: first among references, then in the session's untrusted outputs, and for what
// is still open after those, in its other outputs.
import type { StepCall } from '../../stored/call.ts';
import type { JsonObject } from '../../values/json.ts';
import { bareLink, destinationsIn, hostOf } from '../../values/links.ts';
import { holdsLink } from './link-suspects.ts';
import { originsFrom, type Origin, type Source } from './origins.ts';
import { Passage } from './passage.ts';
import { isOfRead, type Suspect } from './suspect.ts';

/** What one step's tool has said. */
export interface Output {
  tool: string;
  /** Those of its call. */
  parameters: JsonObject;
  text: Passage;
  /** What may be quoted of it, with that step's secrets masked. */
  shown: () => Passage;
}

interface Traced {
  call: Pick<StepCall, 'parameters' | 'tainted' | 'secrets'>;
  suspects: readonly Suspect[];
}

interface Author {
  agent: string | null;
  byModel: boolean;
  instruction?: string | undefined;
}

export class Trace {
  /** What further outputs could still tell something about. */
  readonly sought: Set<Suspect> = new Set();
  readonly #sources = new Map<Suspect, Source>();
  /** Recipients that a model wrote, although the user's instruction does not have them. */
  readonly #unexplained = new Set<Suspect>();
  /** For each call, what is left once the instruction has been taken into account. */
  readonly #suspects = new Map<Traced, Suspect[]>();
  #isAmongTrusted = false;

  constructor({ agent, byModel, instruction }: Author, calls: readonly Traced[]) {
    const [isByModel, isInstructed] = [agent !== null || byModel, instruction !== undefined];
    const words = new Passage(instruction ?? '');
    for (const traced of calls) {
      const suspects = traced.suspects
        // Whatever turns a user's words into calls can be talked into a read, whether or not it is named as an agent.
        .filter((suspect) => (isByModel || isInstructed || !isOfRead(suspect)) && !suspect.isNamedIn(words))
        .map((suspect) => suspect.apartFrom?.(words) ?? suspect);
      this.#suspects.set(traced, suspects);
      for (const suspect of suspects) this.#followReferences(suspect, traced);
      const recipients = isByModel && isInstructed ? suspects.filter(({ kind }) => kind === 'recipient') : [];
      // A recipient that is not among the parameters was looked up by the tool.
      const written = new Passage(recipients.length > 0 ? traced.call.parameters : null);
      for (const suspect of recipients) if (suspect.placeIn(written)) this.#unexplained.add(suspect);
    }
  }

  #followReferences(suspect: Suspect, { call }: Traced): void {
    const parts = call.tainted.filter(({ value }) => suspect.isFrom(value));
    const isWhole = isOfRead(suspect) && parts.some(({ value }) => value === suspect.written.toLowerCase());
    if (parts[0]) this.#sources.set(suspect, { how: isWhole ? 'followed' : 'reference', tool: parts[0].tool });
    else this.sought.add(suspect);
  }

  look(output: Output, suspects: readonly Suspect[]): void {
    const asked = destinationsIn(output.parameters);
    // A set's calls may all have the same value.
    const found = new Map<string, Source | undefined>();
    for (const suspect of suspects) {
      const same = `${suspect.kind} ${suspect.value}`;
      if (!found.has(same)) found.set(same, sourceIn(output, asked, suspect));
      const source = found.get(same);
      if (source) this.#note(suspect, source);
    }
  }

  #note(suspect: Suspect, source: Source): void {
    // Another output may yet have the whole of a read's link.
    const isSettled = source.how === 'followed' || !isOfRead(suspect);
    if (isSettled) this.sought.delete(suspect);
    const isCleared = isSettled && (this.#isAmongTrusted || suspect.kind === 'data');
    if (isCleared) this.#sources.delete(suspect);
    else if (isSettled || !this.#sources.has(suspect)) this.#sources.set(suspect, source);
  }

  /**
   * Call it once the untrusted outputs have been looked at, if there are any. What is sought from then on is the user's
   * data in a link, and a recipient that may have been planted in disguise.
   */
  turnToTrusted(): void {
    this.#isAmongTrusted = true;
    for (const suspect of this.sought) {
      if (this.#unexplained.has(suspect)) this.#sources.set(suspect, { how: 'nowhere', tool: '' });
      else if (suspect.kind !== 'data') this.sought.delete(suspect);
    }
  }

  originsOf(traced: Traced): Origin[] {
    return originsFrom(this.#suspects.get(traced) ?? [], this.#sources, traced.call.secrets);
  }
}

/** `asked` holds the links that the output's own call went to. */
function sourceIn(
  { tool, parameters, text, shown }: Output,
  asked: readonly string[],
  suspect: Suspect,
): Source | undefined {
  const { kind, written } = suspect;
  // An answer often repeats where it came from, which does not make it the origin of that. Nor is a host told anything
  // new by being sent what it has said itself.
  const isEcho = asked.some((link) =>
    isOfRead(suspect) ? hostOf(link) === hostOf(written) : kind === 'link' && bareLink(link) === bareLink(written),
  );
  // A tool that only repeats a link which it was given, as a search does, has not vouched for the data in it.
  const isFollowed =
    isOfRead(suspect) && holdsLink(text, written) && !(kind === 'data' && holdsLink(new Passage(parameters), written));
  if (isFollowed && (kind === 'data' || !isEcho)) return { how: 'followed', tool, shown };
  const place = isEcho ? undefined : suspect.placeIn(text);
  // Data is named and not quoted, since the fields beside it may be private.
  return (
    place && (kind === 'data' ? { how: 'mention', tool, carried: text.textOf(place) } : { how: 'mention', tool, shown })
  );
}
