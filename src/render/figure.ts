import { type Content, type Markup, markup } from "../core/markup.ts";
import { isQuantity, QUANTITIES } from "../sensors/quantities.ts";

/** Small enough that the lettering is still legible on a phone. */
export const FIGURE_WIDTH = 520;
export const MARGIN = 16;
export const INNER_WIDTH = FIGURE_WIDTH - 2 * MARGIN;
export const INK = "#1c2430";
export const SOFT_INK = "#566170";
export const FONT = "Helvetica, Arial, Liberation Sans, sans-serif";
export const FONT_SIZE = 13;
/** A generous mean width of a character, as a share of the font's size. No font is at hand to measure. */
const CHARACTER_WIDTH = 0.56;
const PNG_SCALE = 2;

/** A band of a figure, drawn from its own top left corner, which lies on the left margin. */
export interface Panel {
  readonly height: number;
  readonly content: Content;
  /** A rectangle that the figure's white background leaves out, so that missing data stays transparent. */
  readonly window?: { readonly x: number; readonly width: number; readonly height: number };
}

export interface Heading {
  readonly title: string;
  readonly subtitle?: string;
}

export interface Figure extends Heading {
  readonly svg: string;
}

/** What some values are. */
/** What an axis or a legend is of. A result's quantity may be one that no table knows. */
export interface Labelled {
  readonly quantity?: string;
  readonly unit?: string;
}

export function unitOf({ unit }: Labelled): string {
  return unit && unit !== "1" ? unit : "";
}

/** A symbol, such as the p of "p-value", stays as it is. */
export function capitalised(text: string): string {
  return text.replace(/^[a-z](?=[a-z])/, (letter) => letter.toUpperCase());
}

export function nameOfMeasure({ quantity }: Labelled): string | undefined {
  return isQuantity(quantity) ? capitalised(QUANTITIES[quantity].label) : undefined;
}

/** Such as "Surface temperature (K)". */
export function describeMeasure(measure: Labelled, name = nameOfMeasure(measure) ?? "Value"): string {
  return unitOf(measure) ? `${name} (${unitOf(measure)})` : name;
}

export function formatNumber(value: number, digits = 4): string {
  const size = Math.abs(value);
  const notation = size !== 0 && (size < 1e-4 || size >= 1e9) ? "scientific" : "standard";
  const wholeDigits = notation === "standard" && size >= 1 ? Math.floor(Math.log10(size)) + 1 : 0;
  const maximumSignificantDigits = Math.min(15, Math.max(digits, wholeDigits));
  return (value + 0).toLocaleString("en", { maximumSignificantDigits, notation }).replaceAll("-", "−");
}

/** Chinese, Japanese and Korean characters are about twice as wide as Latin ones. */
export function widthOf(text: string, size = FONT_SIZE): number {
  return (text.length + 0.8 * (text.match(/[\u2e80-\ud7af\uff00-\uff60]/g)?.length ?? 0)) * size * CHARACTER_WIDTH;
}

/** Cuts the middle out, since names of scenes and zones often differ only at one end. */
export function fitted(text: string, width: number, size = FONT_SIZE): string {
  if (widthOf(text, size) <= width) return text;
  const characters = [...text];
  const kept = Math.max(1, Math.floor(((characters.length * width) / widthOf(text, size) - 1) / 2));
  return `${characters.slice(0, kept).join("")}…${characters.slice(-kept).join("")}`;
}

function wrapped(text: string, size: number): string[] {
  const lines: string[] = [];
  for (const word of text.split(/\s+/).filter(Boolean)) {
    const joined = `${lines.at(-1)} ${word}`;
    if (lines.length > 0 && widthOf(joined, size) <= INNER_WIDTH) lines[lines.length - 1] = joined;
    else lines.push(fitted(word, INNER_WIDTH, size));
  }
  return lines;
}

/** A paragraph, wrapped to the figure's width. */
export function textPanel(text: string, { size = 12, colour = SOFT_INK, weight = 400 } = {}): Panel {
  const [lines, step] = [wrapped(text, size), Math.round(1.35 * size)];
  const content = lines.map(
    (line, index) =>
      markup`<text y="${size + index * step}" font-size="${size}" font-weight="${weight}" fill="${colour}">${line}</text>`,
  );
  return { height: lines.length > 0 ? lines.length * step + 3 : 0, content };
}

export interface Swatch {
  readonly colour: string;
  readonly label: string;
}

/** Coloured squares with their labels, in as many rows as they need. */
export function swatchPanel(swatches: readonly Swatch[]): Panel {
  let [x, y] = [0, 0];
  const content = swatches.map(({ colour, label }): Markup => {
    const text = fitted(label, INNER_WIDTH - 20);
    if (x > 0 && x + 20 + widthOf(text) > INNER_WIDTH) [x, y] = [0, y + 20];
    const at = Math.round(x);
    x += 36 + widthOf(text);
    return markup`<rect x="${at}" y="${y + 2}" width="13" height="13" rx="2" fill="${colour}" stroke="${SOFT_INK}" stroke-width="0.5"/><text x="${at + 19}" y="${y + 13}">${text}</text>`;
  });
  return { height: swatches.length > 0 ? y + 24 : 0, content };
}

/** Stacks panels under a heading, as one SVG that refers to nothing outside itself. */
export function composeFigure({ title, subtitle }: Heading, panels: readonly Panel[]): Figure {
  const heading = [textPanel(title, { size: 16, colour: INK, weight: 700 }), textPanel(subtitle ?? "")];
  let [top, holes] = [MARGIN - 4, ""];
  const groups = [...heading, { height: 6, content: "" }, ...panels].map(({ height, content, window }: Panel) => {
    if (window) holes += `M${MARGIN + window.x} ${top}h${window.width}v${window.height}h${-window.width}z`;
    top += height;
    return markup`<g transform="translate(${MARGIN} ${top - height})">${content}</g>`;
  });
  const height = Math.ceil(top + MARGIN / 2);
  const svg = markup`<svg xmlns="http://www.w3.org/2000/svg" width="${FIGURE_WIDTH}" height="${height}" viewBox="0 0 ${FIGURE_WIDTH} ${height}" role="img" font-family="${FONT}" font-size="${FONT_SIZE}" fill="${INK}" color="${INK}"><title>${title}</title><path d="M0 0H${FIGURE_WIDTH}V${height}H0z${holes}" fill="#fff" fill-rule="evenodd"/>${groups}</svg>\n`;
  return { title, subtitle, svg: svg.source };
}

export async function figureAsPng({ svg }: Figure): Promise<Buffer> {
  const { default: sharp } = await import("sharp");
  return sharp(Buffer.from(svg), { density: 72 * PNG_SCALE })
    .png()
    .toBuffer();
}
