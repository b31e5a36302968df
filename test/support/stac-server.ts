import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { basename, join } from "node:path";
import { text as readAll } from "node:stream/consumers";

/**
 * A STAC API, a token service and a file store on loopback. Assets of any item are served from `folder` by their
 * names. A test changes the fields of the result to change its behaviour.
 */
export async function stacServer(folder) {
  const state = { items: [], method: "POST", pageSize: 3, requests: [], sent: 0, tokens: 0, signed: false };
  const http = createServer(async (request, response) => {
    const url = new URL(request.url, state.url);
    const text = await readAll(request);
    const body = text ? JSON.parse(text) : Object.fromEntries(url.searchParams);
    const seen = { path: url.pathname, method: request.method, body, range: request.headers.range };
    state.requests.push(seen);
    const json = (content, status = 200) => response.writeHead(status).end(JSON.stringify(content));
    if (state.intercept?.(seen, response)) return;
    if (url.pathname === "/") {
      const links = [{ rel: "search", href: `${state.url}/search`, method: state.method }];
      return json({ conformsTo: ["https://api.stacspec.org/v1.0.0/item-search#query"], ...state.root, links });
    }
    if (url.pathname === "/collections") return json({ collections: [{ id: "sentinel-2-l2a" }] });
    if (url.pathname.startsWith("/token/"))
      return json({ token: `se=1&sig=SECRET${++state.tokens}`, "msft:expiry": "2999-01-01T00:00:00Z" });
    if (url.pathname === "/search") {
      const matching = state.items.filter(({ collection }) => [body.collections].flat().includes(collection));
      const [from, next] = [Number(body.next ?? 0), Number(body.next ?? 0) + state.pageSize];
      url.searchParams.set("next", next);
      const link = text
        ? { href: `${state.url}/search`, method: "POST", body: { next }, merge: true }
        : { href: url.href };
      const links = next < matching.length ? [{ rel: "next", ...link }] : [];
      return json({ type: "FeatureCollection", features: matching.slice(from, next), links });
    }
    if (state.signed && body.sig !== `SECRET${state.tokens}`) return json({ detail: `refused ${url.search}` }, 403);
    const path = join(folder, basename(url.pathname));
    if (!existsSync(path)) return json({}, 404);
    const [file, [start, last]] = [readFileSync(path), seen.range.slice(6).split("-").map(Number)];
    const part = file.subarray(start, last + 1);
    const range = `bytes ${start}-${start + part.length - 1}/${file.length}`;
    response.writeHead(206, { "content-range": range, "content-length": part.length, etag: '"1"' });
    if (state.drops?.(seen)) return response.write(part.subarray(0, 100), () => response.destroy());
    state.sent += part.length;
    response.end(part);
  });
  await new Promise((resolve) => http.listen(0, "127.0.0.1", resolve));
  return Object.assign(state, {
    url: `http://127.0.0.1:${http.address().port}`,
    /** Serves these items, with every address in them pointing here. */
    serve(items) {
      state.items = JSON.parse(JSON.stringify(items).replace(/"href":"\w+:\/\/[^/"]+/g, `"href":"${state.url}`));
    },
    close() {
      http.closeAllConnections();
      http.close();
    },
  });
}
