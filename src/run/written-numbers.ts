import { MONTH_NAMES } from "../core/calendar.ts";

/** A number as a person or a model wrote it. */
export interface WrittenNumber {
  readonly text: string;
  /** `1,234` is a thousand in English and a little over one in German. `margin` is what rounding may have moved. */
  readonly readings: readonly { readonly value: number; readonly margin: number }[];
  readonly digits: number;
  readonly signed: boolean;
  readonly percent: boolean;
  /** Where it starts in the text. */
  readonly at: number;
}

const MONTH = `(?:${MONTH_NAMES.map((name) => `${name.slice(0, 3)}(?:${name.slice(3)})?`).join("|")})\\b\\.?`;
/** As the months begin in western Europe's other languages. */
const OTHER_MONTH =
  "(?:[JjEeGg][aäe]n|[Ff][eé][bv]|[Mm][aäe][ariyg]|[Aa][bvp]r|[JjGgLl]i?u|[Aa][gou]|[Ss]e[pt]|[Oo][ckut]t|[Nn]ov|[Dd][eéi][cz])[a-zà-ÿ]*";
const YEAR = "(?:19[5-9]\\d|20[0-7]\\d)";
const DAY = "(?:[12]\\d|3[01]|0?[1-9])(?:st|nd|rd|th)?";

const JOINT = "[-:\\s\\u2010-\\u2013]?";
/** The number of a satellite or a band. What goes on as a quantity is none. */
const SERIAL = "\\d\\d?(?![.,]?\\d| ?(?:%|°|k?m\\b|K\\b|ha\\b))";

/** Digits that measure nothing: dates, times, file names, references, codes and the numbers of a list's items. */
const NOT_QUANTITIES = new RegExp(
  [
    `[\\w*./-]+\\.(?:[A-Za-z]{3,7}|jp2|nc)\\b`,
    `(?<![\\d.])${YEAR}[-/]\\d\\d?(?:[-/]\\d\\d?)?(?![\\d.]\\d)`,
    `(?<![\\d.])\\d\\d?[./]\\d\\d?[./]${YEAR}`,
    `(?<![\\d.])(?:${DAY}\\.? (?:of )?${MONTH}|\\b${MONTH} ${DAY}(?![\\w%]|[.,]\\d))`,
    `(?<![\\d.])${DAY}(?:\\.|er|º)? (?:de )?${OTHER_MONTH} (?:del? )?${YEAR}`,
    `(?<![\\d.])\\d+ ?[年月日]`,
    `(?<![\\d.,])${YEAR}(?![\\d%]|[.,]\\d| ?(?:k?m|ha|K|pixels?|files?)\\b)`,
    "\\b\\d\\d?:\\d\\d\\b",
    "\\$\\w+(?:\\[[^\\]]*\\])*",
    `\\b(?:EPSG|Collection|Level|Tier|[Bb]and|[Pp]ath|[Rr]ow|UTM(?: zone)?|WGS)${JOINT}\\d+(?![.,]?\\d)`,
    `(?:\\b(?:[Ll]andsats?|LANDSAT|[Ss]entinels?|SENTINEL|[Bb]ands|NOAA|GOES|SPOT)|哨兵|波段)${JOINT}${SERIAL}(?:(?:,? (?:and|or|&) |, |[/–和、-])${SERIAL})*`,
    "^\\s*\\d+[.)] ",
  ].join("|"),
  "gm",
);

const NUMBER =
  /(?<![\w.^])((?<![%°])[-−+])?(\d+(?:[.,\u202f]\d+)*|\.\d+)(?:[eE]([-+]?\d+)| ?[×x] ?10\^([-−]?\d+))?(?![\d_])( ?(?:%|％|per ?cent))?(?: ?(thousand|million|billion|万|亿))?/g;

const MAGNITUDES: Readonly<Record<string, number>> = { thousand: 3, million: 6, billion: 9, 万: 4, 亿: 8 };

/** The spellings with a decimal point and no separators that some digits may stand for. */
function plainSpellings(digits: string): string[] {
  const english = /^([1-9]\d{0,2}([,\u202f]\d{3})+|\d*)(\.\d+)?$/.test(digits)
    ? [digits.replace(/[,\u202f]/g, "")]
    : [];
  const isContinental = /^([1-9]\d{0,2}([.\u202f]\d{3})+|\d+),\d+$|^[1-9]\d{0,2}(\.\d{3})+$/.test(digits);
  return [...english, ...(isContinental ? [digits.replace(/[.\u202f]/g, "").replace(",", ".")] : [])];
}

export function numbersIn(text: string): WrittenNumber[] {
  return [...text.replace(NOT_QUANTITIES, (name) => " ".repeat(name.length)).matchAll(NUMBER)].flatMap(
    (match): WrittenNumber[] => {
      const [whole, sign, digits = "", exponent, power, percent, magnitude = ""] = match;
      const spellings = plainSpellings(digits);
      const at = match.index;
      if (spellings.length === 0)
        return numbersIn(whole.replaceAll(",", " ").replace(/(\.\d+)\./g, "$1 ")).map((each) => ({
          ...each,
          at: at + each.at,
        }));
      const shift = Number((exponent ?? power ?? "0").replace("−", "-")) + (MAGNITUDES[magnitude] ?? 0);
      const readings = spellings.map((plain) => {
        // The zeros of 12,000 are rounding; the one of 300 may be too, but too much would match it.
        const zeros = plain.length > 3 ? (/^\d{2,}?(0*)$/.exec(plain)?.[1]?.length ?? 0) : 0;
        const place = zeros - (plain.split(".")[1]?.length ?? 0) + shift;
        return { value: Number(`${sign && sign !== "+" ? "-" : ""}${plain}e${shift}`), margin: 0.5 * 10 ** place };
      });
      const significant = digits.replace(/\D/g, "").replace(/^0+/, "").length;
      return [{ text: whole, readings, digits: significant, signed: Boolean(sign), percent: Boolean(percent), at }];
    },
  );
}

/** Whether the written number is `value`, rounded. */
export function roundsTo({ readings }: WrittenNumber, value: number): boolean {
  return readings.some((reading) => Math.abs(reading.value - value) <= reading.margin + 1e-12 * Math.abs(value));
}
