// Checks a YAML document's nodes, and builds its value on the way. The library's `toJS` will not do for that: it searches
// all earlier aliases for each one, which takes quadratic time, and its limit counts aliases, not what they stand for.
import { isAlias, isMap, isNode, isScalar, isSeq, type Alias, type Scalar, type YAMLMap } from 'yaml';
import { quote } from '../errors/problem.ts';
import { MAX_BYTES, MAX_DEPTH } from '../values/bounds.ts';
import { isJsonObject, type Json } from '../values/json.ts';
import { isExact } from '../values/scan.ts';
import { duplicateKey, Fault, inexact, MAX_FAULTS, pastLimit, tooLarge } from './fault.ts';

export function offsetOfNode(node: unknown): number {
  return (isNode(node) ? node.range?.[0] : undefined) ?? 0;
}

/** Adds to `faults` what is wrong with the data, and throws at a limit. */
export function valueOf(root: unknown, faults: Fault[]): Json {
  const anchors = new Map<string, { value: Json; size: number; height: number }>();
  /** Roughly the length of the value so far as JSON, with aliases written out. */
  let size = 0;
  let deepest = 0;

  const note = (fault: () => Fault): null => {
    if (faults.length < MAX_FAULTS) faults.push(fault());
    return null;
  };

  const reach = (depth: number, node: unknown): void => {
    if (depth > MAX_DEPTH) throw pastLimit(offsetOfNode(node), 'depth');
    deepest = Math.max(deepest, depth);
  };

  const fromAlias = (node: Alias, depth: number): Json => {
    const at = offsetOfNode(node);
    const target = anchors.get(node.source);
    if (target === undefined) {
      const remedy = 'Define it first, or put text that starts with "*" in quotes.';
      return note(() => new Fault(at, `No anchor ${quote(node.source)} is complete before this alias.`, remedy));
    }
    reach(depth + target.height, node);
    size += target.size;
    if (size > MAX_BYTES) throw tooLarge(at, 'With its aliases written out, the file is', 'Use fewer aliases.');
    return target.value;
  };

  const fromScalar = (node: Scalar): Json => {
    const { value, source = '' } = node;
    size += source.length;
    if (typeof value === 'number' && /^[-+]?0\d/.test(source)) {
      const remedy = 'Put it in quotes, to make it text, or write the number with no leading zero and no comma.';
      return note(
        () => new Fault(offsetOfNode(node), `As a number, ${quote(source)} would lose its leading zero.`, remedy),
      );
    }
    if (typeof value === 'number') {
      const decimal = /^0[xo]/.test(source) ? BigInt(source).toString() : source.replace(/^\+/, '');
      return isExact(decimal) ? value : note(() => inexact(offsetOfNode(node)));
    }
    return typeof value === 'string' || typeof value === 'boolean' ? value : null;
  };

  const fromMap = (node: YAMLMap, depth: number): Json => {
    const own = new Map<string, Json>();
    const merged: Json[] = [];
    for (const { key, value } of node.items) {
      const name = isScalar(key) ? key.toString() : '';
      size += name.length + 3;
      if (name === '<<' && isScalar(key) && key.type === 'PLAIN') {
        const sources = [convert(value, depth - 1)].flat();
        if (sources.every(isJsonObject)) merged.push(...sources);
        else note(() => new Fault(offsetOfNode(key), 'Only objects can be merged.', 'Give "<<" an alias of one.'));
      } else if (node.flow === true && value === null && /^\d{3}(?!\d)/.test(name)) {
        const message = `Inside { }, the comma before ${quote(name)} ends the value, and cuts a number in two.`;
        note(() => new Fault(offsetOfNode(key), message, 'Write the number with no comma, like 1000.'));
      } else {
        if (own.has(name)) note(() => duplicateKey(offsetOfNode(key), name));
        own.set(name, convert(value, depth));
      }
    }
    const inherited = merged.toReversed().flatMap((source) => (isJsonObject(source) ? Object.entries(source) : []));
    return Object.fromEntries([...inherited, ...own]);
  };

  /** `depth` counts the lists and objects around the node. */
  const convert = (node: unknown, depth: number): Json => {
    if (isAlias(node)) return fromAlias(node, depth);
    if (!isNode(node)) return null;
    const before = { size, deepest };
    size += 2;
    deepest = depth;
    if (node.anchor !== undefined) anchors.delete(node.anchor);
    let value: Json = null;
    if (isScalar(node)) value = fromScalar(node);
    else reach(depth + 1, node);
    if (isSeq(node)) value = node.items.map((item) => convert(item, depth + 1));
    if (isMap(node)) value = fromMap(node, depth + 1);
    if (node.anchor !== undefined)
      anchors.set(node.anchor, { value, size: size - before.size, height: deepest - depth });
    deepest = Math.max(deepest, before.deepest);
    return value;
  };

  return convert(root, 0);
}
