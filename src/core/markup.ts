/** Characters that XML forbids: one of them in a name would make a whole SVG unreadable. */
const FORBIDDEN = /[^\t\n\r\u0020-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;

/** Text that stays text in HTML or SVG, between tags or in a quoted attribute. */
export function escapeMarkup(text: string): string {
  return readableInXml(text).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

export function readableInXml(text: string): string {
  return text.replace(FORBIDDEN, "\ufffd");
}

/** HTML or SVG that needs no more escaping. */
export class Markup {
  constructor(readonly source: string) {}
}

/** `false` and `undefined` leave nothing, so that a part can be conditional. */
export type Content = Markup | string | number | false | undefined | readonly Content[];

function sourceOf(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (Array.isArray(content)) return content.map(sourceOf).join("");
  return content === false || content === undefined ? "" : escapeMarkup(String(content));
}

/** A template in which every value is escaped, unless it is itself markup. */
export function markup(strings: TemplateStringsArray, ...values: readonly Content[]): Markup {
  return new Markup(strings.reduce((source, text, index) => `${source}${sourceOf(values[index - 1])}${text}`));
}
