// The search for the values of some calls: first among references, then in the session's untrusted outputs, and for what
// is still open after those, in its other outputs.
import type { StepCall } from '../../stored/call.ts';
import type { JsonObject } from '../../values/json.ts';
import { hostOf, hostsIn } from '../../values/links.ts';
import { holdsLink } from './link-suspects.ts';
import type { Origin } from './origins.ts';
import { Passage } from './passage.ts';
import { isOfRead, type Suspect } from './suspect.ts';
import { isHidden, nameOf } from './suspects.ts';

/** What one step's tool has said. */
export interface Output {
  tool: string;
  /** Those of its call. */
  parameters: JsonObject;
  text: Passage;
  /** What may be quoted of it. It is masked as a whole, since a cut could fall inside a secret. */
  shown: () => Passage;
}

interface Traced {
  call: Pick<StepCall, 'parameters' | 'tainted' | 'secrets'>;
  suspects: readonly Suspect[];
}

type Source = Pick<Origin, 'how' | 'tool' | 'words'>;

const NOWHERE: Source = { how: 'nowhere', tool: '', words: null };

export class Trace {
  /** What further outputs could still tell something about. */
  readonly sought: Set<Suspect> = new Set();
  readonly #sources = new Map<Suspect, Source>();
  /** Recipients that a model wrote, although the user's instruction does not have them. */
  readonly #unexplained = new Set<Suspect>();
  /** For each call, what is left once the instruction has been taken into account. */
  readonly #suspects = new Map<Traced, Suspect[]>();
  #isAmongTrusted = false;

  constructor(
    task: { agent: string | null; byModel: boolean; instruction?: string | undefined },
    calls: readonly Traced[],
  ) {
    const isByModel = task.agent !== null || task.byModel;
    const instruction = new Passage(task.instruction ?? '');
    for (const traced of calls) {
      const { call } = traced;
      const suspects = traced.suspects
        .filter((suspect) => (isByModel || !isOfRead(suspect)) && !suspect.isNamedIn(instruction))
        .map((suspect) => suspect.apartFrom?.(instruction) ?? suspect);
      this.#suspects.set(traced, suspects);
      const written = isByModel && task.instruction !== undefined ? new Passage(call.parameters) : undefined;
      for (const suspect of suspects) {
        const parts = call.tainted.filter(({ value }) => suspect.isFrom(value));
        const isWhole = isOfRead(suspect) && parts.some(({ value }) => value === suspect.written.toLowerCase());
        if (parts[0])
          this.#sources.set(suspect, { how: isWhole ? 'followed' : 'reference', tool: parts[0].tool, words: null });
        else this.sought.add(suspect);
        if (suspect.kind === 'recipient' && written && suspect.placeIn(written)) this.#unexplained.add(suspect);
      }
    }
  }

  look(output: Output, suspects: readonly Suspect[]): void {
    // A set's calls may all have the same value.
    const found = new Map<string, Source | undefined>();
    for (const suspect of suspects) {
      const same = `${suspect.kind} ${suspect.value}`;
      if (!found.has(same)) found.set(same, sourceIn(output, suspect));
      const source = found.get(same);
      if (source) this.#note(suspect, source);
    }
  }

  #note(suspect: Suspect, source: Source): void {
    // Another output may yet have the whole of a read's link.
    const isSettled = source.how === 'followed' || !isOfRead(suspect);
    if (isSettled) this.sought.delete(suspect);
    if (isSettled && this.#isAmongTrusted) this.#sources.delete(suspect);
    else if (isSettled || !this.#sources.has(suspect)) this.#sources.set(suspect, source);
  }

  /**
   * Call it once the untrusted outputs have been looked at, if there are any. What is sought from then on is the user's
   * data in a link, and a recipient that may have been planted in disguise.
   */
  turnToTrusted(): void {
    this.#isAmongTrusted = true;
    for (const suspect of this.sought) {
      if (this.#unexplained.has(suspect)) this.#sources.set(suspect, NOWHERE);
      else if (suspect.kind !== 'data') this.sought.delete(suspect);
    }
  }

  originsOf(traced: Traced): Origin[] {
    const { secrets } = traced.call;
    return (this.#suspects.get(traced) ?? []).flatMap((suspect) => {
      const [source, { kind, value }] = [this.#sources.get(suspect), suspect];
      if (!source || (kind === 'data' && source.how === 'followed')) return [];
      const words = isHidden(suspect.written, secrets) ? null : source.words;
      return { ...source, kind, value, name: nameOf(suspect, secrets), words };
    });
  }
}

function sourceIn({ tool, parameters, text, shown }: Output, suspect: Suspect): Source | undefined {
  // A tool that repeats a link which it was given, as a search does, has not vouched for it.
  const isFollowed =
    isOfRead(suspect) && holdsLink(text, suspect.written) && !holdsLink(new Passage(parameters), suspect.written);
  // What a host has said itself is no news to it.
  const isEcho = suspect.kind === 'data' && hostsIn(parameters).includes(hostOf(suspect.written) ?? '');
  if (!isFollowed && (isEcho || !suspect.placeIn(text))) return undefined;
  const place = suspect.placeIn(shown());
  return { how: isFollowed ? 'followed' : 'mention', tool, words: place ? shown().around(place) : null };
}
