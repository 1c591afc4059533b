// What people and models are shown. References and tools still get the real values.
import { isJsonObject, leavesOf, type Json } from '../json.ts';
import { problem, type Path, type Problem } from '../problem.ts';

const MASK = /\[masked:[a-z]+(?::\d{4})?\]/;
/** A card's or a social security number's mask stands for digits alone. These can stand for any text. */
const OPEN_MASK = /\[masked:(?:secret|key)\]/;
export const SECRET = '[masked:secret]';

const SECRET_WORDS =
  'password|passwd|passphrase|secret|(?:api|access|secret|private)[_-]?key|(?:access|auth|refresh|api)[_-]?token';
const SECRET_NAME = new RegExp(`(?:${SECRET_WORDS}|^token|^authorization|^cvv|^cvc)$`, 'i');

/** In running text a shorter secret would hit unrelated words. */
const SHORTEST_IN_TEXT = 4;
/** A card's security code is still masked where it is a whole value. A shorter secret is masked in its field only. */
const SHORTEST_ALONE = 3;

function passesLuhn(digits: string): boolean {
  let sum = 0;
  for (let i = 0; i < digits.length; i += 1) {
    const digit = Number(digits[digits.length - 1 - i]) * (i % 2 === 1 ? 2 : 1);
    sum += digit > 9 ? digit - 9 : digit;
  }
  return sum % 10 === 0;
}

function maskCard(text: string): string {
  const digits = text.replaceAll(/\D/g, '');
  if (digits.length >= 13 && digits.length <= 19 && passesLuhn(digits)) return `[masked:card:${digits.slice(-4)}]`;
  // What follows a card number, such as its expiry, may have been read as one more group.
  const [, head, tail] = /^(.{13,})([ -]\d+)$/.exec(text) ?? [];
  return head === undefined ? text : maskCard(head) + tail;
}

const PATTERNS: readonly (readonly [RegExp, (match: string, lead: string) => string])[] = [
  [/-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----[\s\w+/=:,]*(?:-----END [A-Z ]{0,30}-----)?/g, () => '[masked:key]'],
  [
    /\b(?:[sr]k[_-][\w-]{16,}|gh[pousr]_\w{20,}|github_pat_\w{20,}|xox[abprs]-[\w-]{10,}|AKIA[A-Z0-9]{16})/g,
    () => '[masked:key]',
  ],
  [/(\bBearer )[\w.~+/=-]{16,}/g, (_, lead) => `${lead}[masked:key]`],
  [/(:\/\/[^\s:/@]{0,200}:)[^\s/@]{1,200}(?=@)/g, (_, lead) => lead + SECRET],
  // A value is masked up to the first character that could start a command, so that nothing can hide behind a mask.
  [
    new RegExp(`((?:${SECRET_WORDS})["']?[ \\t]{0,9}[:=][ \\t]{0,9}["']?)[\\w!#%*+./=?@^~-]+`, 'gi'),
    (_, lead) => lead + SECRET,
  ],
  [/(?<![\w.-])[2-6]\d{3}(?:\d{9,15}|(?:[ -]\d{2,6}){2,4})(?![\w-])/g, maskCard],
  [/(?<![\w-])(?!000|666|9)\d{3}-(?!00)\d{2}-(?!0000)\d{4}(?![\w-])/g, () => '[masked:ssn]'],
];

/** The fields that a tool marks, and the values that are known to have come from such fields. */
interface Secrets {
  fields: readonly string[];
  values: readonly string[];
}

const SPELLINGS = new WeakMap<readonly string[], string[]>();

/** Longest first, and also as JSON escapes them, for an object that was turned into text. */
function spellingsOf(values: readonly string[]): string[] {
  const known = SPELLINGS.get(values);
  if (known) return known;
  const long = values.filter(({ length }) => length >= SHORTEST_IN_TEXT);
  const all = new Set(long.flatMap((value) => [value, JSON.stringify(value).slice(1, -1)]));
  const sorted = [...all].toSorted((a, b) => b.length - a.length);
  SPELLINGS.set(values, sorted);
  return sorted;
}

export function maskText(text: string, { values }: Pick<Secrets, 'values'> = { values: [] }): string {
  if (text.length >= SHORTEST_ALONE && values.includes(text)) return SECRET;
  const known = spellingsOf(values).reduce((rest, value) => rest.replaceAll(value, SECRET), text);
  return PATTERNS.reduce((rest, [pattern, replace]) => rest.replace(pattern, replace), known);
}

function isListed(name: string, fields: readonly string[]): boolean {
  return fields.some((field) => field.split('.').at(-1)?.toLowerCase() === name.toLowerCase());
}

export function isSecretField(name: string, fields: readonly string[]): boolean {
  return SECRET_NAME.test(name) || isListed(name, fields);
}

/** The names in a masked value under which text is hidden, other than in the fields that its tool lists. */
export function hiddenFields(masked: Json, fields: readonly string[]): string[] {
  if (typeof masked !== 'object' || masked === null) return [];
  const hides = (inner: Json): boolean =>
    typeof inner === 'string' ? OPEN_MASK.test(inner) : hiddenFields(inner, fields).length > 0;
  return Object.entries(masked).flatMap(([name, inner]) => (!isListed(name, fields) && hides(inner) ? [name] : []));
}

/** With `hide`, a secret is replaced by what that makes of it in place of a mask. */
export function mask<Value extends Json>(value: Value, secrets: Secrets, hide?: (secret: Json) => string): Value {
  const visit = (inner: Json): Json => {
    if (typeof inner === 'string' || typeof inner === 'number') {
      const masked = maskText(String(inner), secrets);
      return masked === String(inner) ? inner : (hide?.(inner) ?? masked);
    }
    if (Array.isArray(inner)) return inner.map(visit);
    if (!isJsonObject(inner)) return inner;
    const field = ([name, each]: [string, Json]): [string, Json] => {
      const stays = each === null || typeof each === 'boolean' || (isJsonObject(each) && '$ref' in each && !hide);
      return [name, isSecretField(name, secrets.fields) && !stays ? (hide?.(each) ?? SECRET) : visit(each)];
    };
    return Object.fromEntries(Object.entries(inner).map(field));
  };
  return visit(value) as Value;
}

/** The values under secret fields, so that they can be masked wherever else they turn up. */
export function secretValues(value: Json | undefined, fields: readonly string[]): string[] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([name, inner]) =>
    isSecretField(name, fields) ? leavesOf(inner) : secretValues(inner, fields),
  );
}

/** A mask that was copied from a view must never be written back as if it were the value. */
export function maskProblems(value: Json, at: Path): Problem[] {
  if (typeof value === 'string' && MASK.test(value)) {
    return [problem(at, 'This holds a mask, not the real value.', 'Give the real value, or pass it with a $ref.')];
  }
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) => maskProblems(inner, [...at, key]));
}
