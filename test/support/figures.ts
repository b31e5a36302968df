import { DOMParser } from "linkedom/worker";

export const HOSTILE = `"><img src=x onerror=alert(1)><script>a&b</script>`;

/** Every piece of text in an SVG, as a reader gets it. */
export function lettering(svg) {
  const parsed = new DOMParser().parseFromString(svg, "image/svg+xml");
  return [...parsed.querySelectorAll("text, title")].map((node) => node.textContent.replaceAll("\u00a0", " "));
}
