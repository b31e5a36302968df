interface Unit {
  readonly dimension: string;
  /** A value times `factor`, plus `offset`, is in the dimension's base unit. */
  readonly factor: number;
  readonly offset?: number;
  readonly spellings: RegExp;
}

export const ZERO_CELSIUS = 273.15;

const UNITS: Readonly<Record<string, Unit>> = {
  K: { dimension: "temperature", factor: 1, spellings: /^((deg(rees?)?[ _]?|°)?k|kelvins?)$/i },
  "°C": {
    dimension: "temperature",
    factor: 1,
    offset: ZERO_CELSIUS,
    spellings: /^(\[?c\]?|°c|(deg(rees?)?[ _]?)?c(elsius)?)$/i,
  },
  "°F": {
    dimension: "temperature",
    factor: 5 / 9,
    offset: (459.67 * 5) / 9,
    spellings: /^(°f|(deg(rees?)?[ _]?)?f(ahrenheit)?)$/i,
  },
  "1": { dimension: "ratio", factor: 1, spellings: /^(1|fraction)$/i },
  "%": { dimension: "ratio", factor: 0.01, spellings: /^(%|per ?cent)$/i },
  mm: { dimension: "length", factor: 0.001, spellings: /^(mm|millimet(er|re)s?)$/ },
  cm: { dimension: "length", factor: 0.01, spellings: /^(cm|centimet(er|re)s?)$/ },
  m: { dimension: "length", factor: 1, spellings: /^(m|met(er|re)s?)$/ },
  km: { dimension: "length", factor: 1000, spellings: /^(km|kilomet(er|re)s?)$/ },
  in: { dimension: "length", factor: 0.0254, spellings: /^(in|inch(es)?)$/i },
  ft: { dimension: "length", factor: 0.3048, spellings: /^(ft|feet|foot)$/i },
  "m²": { dimension: "area", factor: 1, spellings: /^m(²|\^?2)$/ },
  ha: { dimension: "area", factor: 1e4, spellings: /^(ha|hectares?)$/i },
  "km²": { dimension: "area", factor: 1e6, spellings: /^km(²|\^?2)$/ },
  acres: { dimension: "area", factor: 4046.8564224, spellings: /^acres?$/i },
  "mi²": { dimension: "area", factor: 2589988.110336, spellings: /^mi(²|\^?2)$/ },
};

/** A unit's symbol, and what follows it: `mm/day` is `mm` and `/day`. */
function split(unit: string): { symbol?: string; rest: string } {
  const [, head = "", rest = ""] = /^(.*?)(\/.*| per .*)?$/s.exec(unit.trim()) ?? [];
  return { symbol: Object.keys(UNITS).find((symbol) => UNITS[symbol]?.spellings.test(head)), rest };
}

/** One spelling for each unit. An unknown one stays as it is. */
export function symbolOf(unit: string): string {
  const { symbol, rest } = split(unit);
  return symbol ? symbol + rest : unit;
}

export function isTemperature(unit: string | undefined): boolean {
  return UNITS[symbolOf(unit ?? "")]?.dimension === "temperature";
}

/** The units that `unit` converts to. */
export function unitsLike(unit: string): string[] {
  const dimension = UNITS[split(unit).symbol ?? ""]?.dimension;
  return Object.keys(UNITS).filter((symbol) => UNITS[symbol]?.dimension === dimension);
}

export interface Conversion {
  readonly factor: number;
  readonly offset: number;
  readonly unit: string;
}

/** Undefined between different dimensions. A rate keeps its denominator, and converts like a difference. */
export function conversion(from: string, to: string, isDifference: boolean): Conversion | undefined {
  if (symbolOf(from) === symbolOf(to)) return { factor: 1, offset: 0, unit: symbolOf(to) };
  const [given, wanted] = [split(from), split(to)];
  const [a, b] = [UNITS[given.symbol ?? ""], UNITS[wanted.symbol ?? ""]];
  if (!a || !b || a.dimension !== b.dimension || (wanted.rest && wanted.rest !== given.rest)) return undefined;
  const offset = isDifference || given.rest ? 0 : ((a.offset ?? 0) - (b.offset ?? 0)) / b.factor;
  return { factor: a.factor / b.factor, offset, unit: wanted.symbol + given.rest };
}
