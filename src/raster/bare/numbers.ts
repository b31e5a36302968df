import { parseNumber } from "../declared.ts";
import { bytesOf, type Layout, SAMPLE_ARRAYS } from "../types.ts";

/** Decodes one row of an ASCII grid. */
export function decodeNumbers(input: Uint8Array, _length: number, { type, width }: Layout): Uint8Array {
  const words =
    Buffer.from(input.buffer, input.byteOffset, input.length)
      .toString("latin1")
      .match(/[!-\xff]+/g) ?? [];
  if (words.length !== width) throw new Error(`a row has ${words.length} of ${width} values`);
  const samples = new SAMPLE_ARRAYS[type](width);
  for (let column = 0; column < width; column++) {
    const word = words[column] as string;
    const plain = Number(word);
    const value = Number.isNaN(plain) ? (/^(null|na|\*)$/i.test(word) ? plain : parseNumber(word)) : plain;
    if (value === undefined) throw new Error(`${JSON.stringify(word.slice(0, 20))} is not a number`);
    samples[column] = value;
  }
  return bytesOf(samples);
}
