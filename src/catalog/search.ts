import { EarthAgentError } from "../core/errors.ts";
import type { Bounds } from "../core/grid.ts";
import { asList, isRecord, quote } from "../core/json.ts";
import { didYouMean, listSome, plural } from "../core/text.ts";
import type { IsoDate } from "../sensors/dates.ts";
import type { Catalog } from "./catalogs.ts";
import { type Client, type Page, type Request, remoteError } from "./client.ts";
import { type Item, linksOf, parseItems } from "./items.ts";

export interface Query {
  readonly collection: string;
  readonly area?: Bounds;
  readonly start?: IsoDate;
  readonly end?: IsoDate;
  readonly maxCloud?: number;
  readonly limit: number;
}

const PAGE_SIZE = 100;
const MOST_PAGES = 200;

/** A year or a month stands for all of it. */
function interval(start: IsoDate | undefined, end: IsoDate | undefined): string | undefined {
  if (!start && !end) return undefined;
  const [year = 0, month = 12, day] = end?.split("-").map(Number) ?? [];
  const last = new Date(day ? Date.UTC(year, month - 1, day) : Date.UTC(year, month, 0)).toISOString().slice(0, 10);
  return `${start ? `${`${start}-01-01`.slice(0, 10)}T00:00:00Z` : ".."}/${end ? `${last}T23:59:59.999Z` : ".."}`;
}

function firstRequest(root: Record<string, unknown>, base: string, query: Query): Request {
  const links = linksOf(root, "search").filter((link) => !/html/.test(String((link as { type?: string }).type)));
  const link = links.find(({ method }) => method === "POST") ?? links[0];
  if (!link)
    throw remoteError(base, "offers no search", "Give the address of a STAC API, not that of a static catalogue.");
  const filters = asList(root.conformsTo).some((uri) => /item-search#query$/.test(String(uri)));
  const body = {
    collections: [query.collection],
    bbox: query.area,
    datetime: interval(query.start, query.end),
    query: filters && query.maxCloud !== undefined ? { "eo:cloud_cover": { lte: query.maxCloud } } : undefined,
    limit: Math.min(PAGE_SIZE, query.limit + 1),
  };
  const url = new URL(link.href, base);
  if (link.method === "POST") return { url: url.href, body };
  for (const [name, value] of Object.entries(body))
    if (value !== undefined) url.searchParams.set(name, isRecord(value) ? JSON.stringify(value) : String(value));
  return { url: url.href };
}

function nextRequest(page: Record<string, unknown>, base: string, last: Request): Request | undefined {
  const [link] = linksOf(page, "next");
  if (!link) return undefined;
  const { href, method, body, merge, headers } = link;
  const posted = merge ? { ...last.body, ...body } : (body ?? last.body);
  return {
    url: new URL(href, base).href,
    body: method === "POST" ? posted : undefined,
    headers: { ...(merge && last.headers), ...headers },
  };
}

/** Says so where the collection is not the catalogue's, which servers report as an empty result or a refusal. */
async function requireCollection(
  client: Client,
  { name, url }: Pick<Catalog, "name" | "url">,
  wanted: string,
): Promise<void> {
  const address = new URL(url);
  address.pathname = `${address.pathname.replace(/\/$/, "")}/collections`;
  address.searchParams.set("limit", "1000");
  const { content } = await client
    .json({ url: address.href })
    .catch(() => ({ content: {} as Record<string, unknown> }));
  const ids = asList(content.collections).flatMap((one) => (isRecord(one) ? [String(one.id)] : []));
  if (ids.length === 0 || ids.includes(wanted) || linksOf(content, "next").length > 0) return;
  const fix = didYouMean(wanted, ids) || `It has ${listSome(ids, 20)}.`;
  throw new EarthAgentError("not_found", `${name} has no collection ${quote(wanted)}.`, fix);
}

function emptySearch(name: string, { collection, area, start, end, maxCloud }: Query, cloudy: number): EarthAgentError {
  const terms = [
    area && `in [${area.join(", ")}] (west, south, east, north)`,
    start && `from ${start}`,
    end && `to ${end}`,
    maxCloud !== undefined && `with at most ${maxCloud}% cloud`,
  ];
  const clouds = cloudy > 0 ? `${plural(cloudy, "scene")} had more cloud. ` : "";
  const fix = `${clouds}Widen the dates or the area${maxCloud === undefined ? "" : ", or raise or leave out max_cloud"}.`;
  return new EarthAgentError(
    "no_data",
    `${[`${name} has no scene of ${collection}`, ...terms].filter(Boolean).join(" ")}.`,
    fix,
  );
}

/** The first `limit` items that match, in order of time, and whether there may be more. */
export async function search(
  client: Client,
  catalog: Pick<Catalog, "name" | "url">,
  query: Query,
): Promise<{ items: Item[]; more: boolean }> {
  const root = await client.json({ url: catalog.url });
  const [found, asked] = [new Map<string, Item>(), new Set<string>()];
  let request: Request | undefined = firstRequest(root.content, root.url, query);
  let cloudy = 0;
  while (request && found.size <= query.limit && asked.size < MOST_PAGES && !asked.has(JSON.stringify(request))) {
    asked.add(JSON.stringify(request));
    const page: Page = await client.json(request).catch(async (error: unknown) => {
      if (asked.size === 1 && / answered 4\d\d/.test(String(error)))
        await requireCollection(client, catalog, query.collection);
      throw error;
    });
    const items = parseItems(page.content.features, page.url);
    if (!items) throw remoteError(request.url, "did not answer with STAC items", "Check that it is a STAC API.");
    // Not every server filters by cloud, and some ignore the request without a word.
    for (const item of items) {
      if ((item.properties["eo:cloud_cover"] ?? 0) > (query.maxCloud ?? Number.POSITIVE_INFINITY)) cloudy++;
      else found.set(item.id, item);
    }
    request = items.length > 0 ? nextRequest(page.content, page.url, request) : undefined;
  }
  if (found.size === 0) {
    if (cloudy === 0) await requireCollection(client, catalog, query.collection);
    throw emptySearch(catalog.name, query, cloudy);
  }
  const timeOf = ({ properties }: Item): number =>
    Date.parse(String(properties.datetime ?? properties.start_datetime)) || 0;
  const items = [...found.values()].slice(0, query.limit).sort((a, b) => timeOf(a) - timeOf(b));
  return { items, more: found.size > query.limit || request !== undefined };
}
