export const MASK_CLASSES = ["fill", "cloud", "dilated_cloud", "cirrus", "shadow", "snow", "water"] as const;
export type MaskClass = (typeof MASK_CLASSES)[number];

export const OBSCURED: readonly MaskClass[] = ["fill", "cloud", "dilated_cloud", "cirrus", "shadow"];

/** For each class that a quality band marks, a formula over `qa` that is true of its pixels. */
export type MaskScheme = Readonly<Partial<Record<MaskClass, string>>>;

const bit = (position: number): string => `bits(qa, ${2 ** position}) != 0`;
/** Both bits of a two-bit confidence. */
const high = (position: number): string => `bits(qa, ${3 * 2 ** position}) == ${3 * 2 ** position}`;
const oneOf = (...codes: number[]): string => codes.map((code) => `qa == ${code}`).join(" or ");

export const MASK_SCHEMES = {
  landsatCollection2: {
    fill: bit(0),
    dilated_cloud: bit(1),
    cirrus: bit(2),
    cloud: bit(3),
    shadow: bit(4),
    snow: bit(5),
    water: bit(7),
  },
  landsatCollection1: { fill: bit(0), cloud: bit(4), shadow: high(7), snow: high(9), cirrus: high(11) },
  landsatCollection1Level2: {
    fill: bit(0),
    water: bit(2),
    shadow: bit(3),
    snow: bit(4),
    cloud: bit(5),
    cirrus: high(8),
  },
  landsatPreCollection: { fill: bit(0), snow: high(10), cirrus: high(12), cloud: high(14) },
  sentinel2: {
    fill: oneOf(0, 1),
    shadow: oneOf(3),
    water: oneOf(6),
    cloud: oneOf(8, 9),
    cirrus: oneOf(10),
    snow: oneOf(11),
  },
  modisState: {
    fill: oneOf(65535),
    cloud: `bits(qa, 3) == 1 or bits(qa, 3) == 2 or ${bit(10)}`,
    shadow: bit(2),
    cirrus: bit(9),
    snow: `${bit(12)} or ${bit(15)}`,
    dilated_cloud: bit(13),
  },
  modisReliability: { fill: oneOf(-1, 255), snow: oneOf(2), cloud: oneOf(3) },
  viirsReliability: { fill: "qa < 0 or qa > 127", shadow: oneOf(7), snow: oneOf(8), cloud: oneOf(9) },
  // Probably or confidently cloudy.
  viirsDaily: { cloud: bit(3) },
  fmask: { fill: oneOf(255), cloud: bit(1), dilated_cloud: bit(2), shadow: bit(3), snow: bit(4), water: bit(5) },
} satisfies Record<string, MaskScheme>;

/** For each quality preset, a formula over `qa` that is true of the pixels to keep. */
export const GRADES = {
  zero: { best: "qa == 0", good: "qa == 0" },
  rank: { best: "qa == 0", good: oneOf(0, 1) },
  // The two bits that most of NASA's land products start with: ideal, other, and two reasons for no value.
  mandatory: { best: "bits(qa, 3) == 0", good: "bits(qa, 3) <= 1" },
  // Good is within 2 K.
  temperatureError: {
    best: "bits(qa, 3) == 0",
    good: "bits(qa, 3) == 0 or (bits(qa, 3) == 1 and bits(qa, 192) <= 64)",
  },
  // The main algorithm, and for the best without saturation or cloud.
  leafArea: { best: "bits(qa, 224) == 0 and (bits(qa, 24) == 0 or bits(qa, 24) == 24)", good: "bits(qa, 224) <= 32" },
  viirsLeafArea: { best: "bits(qa, 7) == 0", good: "bits(qa, 7) <= 1" },
  // Excellent or good; and down to "pass".
  viirsReliability: { best: oneOf(0, 1), good: "qa >= 0 and qa <= 4" },
  aerosol: { best: "bits(qa, 192) <= 64", good: "bits(qa, 192) <= 128" },
};

const SINGLE_BIT = /^bits\(qa, (\d+)\) != 0$/;

/** A formula over `qa` that is true of any of some classes. Single bits are tested together. */
export function maskTest(scheme: MaskScheme, classes: readonly MaskClass[]): string | undefined {
  const tests = classes.flatMap((name) => scheme[name] ?? []);
  const bits = tests.reduce((all, test) => all | Number(SINGLE_BIT.exec(test)?.[1] ?? 0), 0);
  const others = tests.filter((test) => !SINGLE_BIT.test(test));
  return [...(bits ? [`bits(qa, ${bits}) != 0`] : []), ...others].join(" or ") || undefined;
}
