/** A seeded source of choices. */
export function chooser(seed) {
  let state = Math.imul(seed, 0x9e3779b1) >>> 0;
  const below = (count) => {
    state = (state + 0x6d2b79f5) >>> 0;
    const mixed = Math.imul(state ^ (state >>> 15), state | 1);
    return ((mixed ^ (mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61))) >>> 0) % Math.max(1, count);
  };
  return { below, pick: (items) => items[below(items.length)] };
}

const EDGES = [0, 1, 2, 3, 7, 8, 16, 32, 64, 127, 255, 256, 0x7fff, 0x8000, 0xffff, 1e6, 0x7fffffff, 0xffffffff];
// biome-ignore format: a table
const WORDS = [
  ..."()[]{}\"',;:.=<>+-*/^$\\!#%&|? \t\r\n\0",
  "0", "-1", "1e999", "1e-999", "99999999999999999999", "NaN", "null", "[]", "{}", "true", "__proto__", "constructor",
  "植", "\ud83d", "−", "１",
];

/** Headers and directories lie near either end of a file. */
function place({ below }, length) {
  const near = below(Math.min(length, 600));
  return [near, length - 1 - near, below(length)][below(3)];
}

export function mutateBytes(choose, original) {
  const bytes = Buffer.from(original);
  for (let edits = 1 + choose.below(3); edits > 0; edits--) {
    const [at, kind, size] = [place(choose, bytes.length), choose.below(4), choose.pick([1, 2, 4])];
    if (kind === 0) bytes[at] ^= 1 << choose.below(8);
    else if (kind === 1)
      bytes.copyWithin(at, place(choose, bytes.length)).set(original.subarray(at + 8), Math.min(at + 8, bytes.length));
    else if (at + size <= bytes.length)
      bytes[kind === 2 ? "writeUIntLE" : "writeUIntBE"](choose.pick(EDGES) % 256 ** size, at, size);
  }
  return bytes;
}

export function mutateText(choose, original) {
  let text = original;
  for (let edits = 1 + choose.below(3); edits > 0; edits--) {
    const tokens = text.match(/-?[\w.]+|./gs) ?? [""];
    const at = choose.below(tokens.length);
    const word = choose.below(2) ? choose.pick(WORDS) : choose.pick(tokens);
    // Long repeats find deep recursion, and patterns that backtrack.
    const times = word.length < 30 && text.length < 1e5 && choose.below(12) === 0 ? choose.pick([300, 20_000]) : 1;
    tokens.splice(at, choose.below(3), choose.below(5) ? word.repeat(times) : "");
    text = tokens.join("");
  }
  return text;
}
