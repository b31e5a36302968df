import { type Content, type Markup, markup } from "../core/markup.ts";
import { plural } from "../core/text.ts";

const MOST_ROWS = 500;

export function anchorOf(id: string): string {
  return `step-${id.replace(/[^\w-]/g, (character) => `.${character.charCodeAt(0)}`)}`;
}

export function stepLink(id: string): Markup {
  return markup`<a href="#${anchorOf(id)}"><code>$${id}</code></a>`;
}

export function duration(ms: number): string {
  return ms < 1 ? "under 1 ms" : ms < 1000 ? `${ms} ms` : `${(ms / 1000).toFixed(1)} s`;
}

export function separated(items: readonly Content[], separator: string): Content {
  return items.filter(Boolean).map((item, index) => [index > 0 && separator, item]);
}

/** A long table is cut, and says so. */
export function table(headings: readonly string[], rows: readonly (readonly Content[])[]): Markup {
  const head = headings.map((heading) => markup`<th scope="col">${heading}</th>`);
  const body = rows.slice(0, MOST_ROWS).map((row) => markup`<tr>${row.map((cell) => markup`<td>${cell}</td>`)}</tr>`);
  const rest =
    rows.length > MOST_ROWS &&
    markup`<p class="soft">run.jsonl holds ${plural(rows.length - MOST_ROWS, "more row")}.</p>`;
  return markup`<div class="scrolls"><table><thead><tr>${head}</tr></thead><tbody>${body}</tbody></table></div>${rest}`;
}
