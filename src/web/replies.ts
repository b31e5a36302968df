import { createReadStream } from "node:fs";
import { extname } from "node:path";
import { Readable } from "node:stream";
import { type Figure, figureAsPng } from "../render/figure.ts";

const SHOWN_TYPES: Readonly<Record<string, string>> = {
  ".html": "text/html; charset=utf-8",
  ".svg": "image/svg+xml",
  ".png": "image/png",
  ".jpg": "image/jpeg",
  ".jpeg": "image/jpeg",
  ".webp": "image/webp",
};
/** A tool or a model named and filled these files, so they run no script and have an origin of their own. */
const SANDBOX = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:";

function headersFor(extension: string): Record<string, string> {
  return { "content-type": SHOWN_TYPES[extension] ?? "application/octet-stream", "content-security-policy": SANDBOX };
}

export function send(content: Readable, headers: Record<string, string>): Response {
  return new Response(Readable.toWeb(content) as ReadableStream, { headers });
}

export function sendFile(file: string): Response {
  return send(createReadStream(file), headersFor(extname(file).toLowerCase()));
}

/** As SVG, unless the format is `png`. */
export async function sendFigure(figure: Figure, format: string | undefined): Promise<Response> {
  if (format !== "png") return new Response(figure.svg, { headers: headersFor(".svg") });
  return new Response(new Uint8Array(await figureAsPng(figure)), { headers: headersFor(".png") });
}
