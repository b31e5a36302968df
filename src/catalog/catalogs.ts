import { type CatalogEntry, configPath } from "../core/config.ts";
import { badArgument, EarthAgentError } from "../core/errors.ts";
import { quote } from "../core/json.ts";

export interface Catalog {
  readonly name: string;
  readonly url: string;
  /** The origins that hold its files. */
  readonly hosts: readonly string[];
  /** Gives the tokens that its hosts ask for, as Planetary Computer's does. */
  readonly tokenUrl?: string;
}

const AZURE_ACCOUNTS = [
  "sentinel2l2a01",
  "landsateuwest",
  "sentinel1euwestrtc",
  "modiseuwest",
  "naipeuwest",
  "elevationeuwest",
  "nasademeuwest",
  "hls2euwest",
  // WorldCover, surface water and other land maps.
  "ai4edataeuwest",
];

/** Hosts are named one by one: anyone can own a bucket under a cloud's domain. */
const BUILT_IN: Record<string, CatalogEntry> = {
  "earth-search": {
    url: "https://earth-search.aws.element84.com/v1",
    hosts: ["sentinel-cogs.s3.us-west-2.amazonaws.com", "e84-earth-search-sentinel-data.s3.us-west-2.amazonaws.com"],
  },
  "planetary-computer": {
    url: "https://planetarycomputer.microsoft.com/api/stac/v1",
    tokenUrl: "https://planetarycomputer.microsoft.com/api/sas/v1/token",
    hosts: AZURE_ACCOUNTS.map((account) => `${account}.blob.core.windows.net`),
  },
};

function originOf(host: string): string {
  const address = host.includes("://") ? host : `https://${host}`;
  if (URL.canParse(address)) return new URL(address).origin;
  throw new EarthAgentError(
    "bad_config",
    `The configuration names the host ${quote(host)}.`,
    "Write it as data.example.org.",
  );
}

/** An entry with a `url` replaces the built-in one of its name, one without adds hosts to it, and false removes it. */
export function catalogsOf(configured: Readonly<Record<string, CatalogEntry | false>> = {}): Catalog[] {
  return Object.entries({ ...BUILT_IN, ...configured }).flatMap(([name, entry]) => {
    if (!entry) return [];
    const base = entry.url || entry === BUILT_IN[name] ? undefined : BUILT_IN[name];
    const { url, tokenUrl } = { ...base, ...entry };
    if (!url)
      throw new EarthAgentError("bad_config", `The configured catalogue ${quote(name)} has no url.`, "Add one.");
    return { name, url, tokenUrl, hosts: [...(base?.hosts ?? []), ...(entry.hosts ?? [])].map(originOf) };
  });
}

export function findCatalog(catalogs: readonly Catalog[], given: string): Pick<Catalog, "name" | "url"> {
  const plain = (name: string): string => name.toLowerCase().replace(/[-_ ]/g, "");
  const named = catalogs.find(({ name }) => plain(name) === plain(given));
  if (named) return named;
  if (/^https?:/i.test(given) && URL.canParse(given)) return { name: new URL(given).host, url: given };
  const names = catalogs.map(({ name }) => name).join(", ") || "a configured name";
  throw badArgument(`There is no catalogue ${quote(given)}.`, `Give ${names}, or the address of a STAC API.`);
}

export function requireAllowed(catalogs: readonly Catalog[], { origin }: URL): void {
  const origins = catalogs.flatMap(({ url, tokenUrl, hosts }) => [url, tokenUrl ?? url, ...hosts].map(originOf));
  if (origins.includes(origin)) return;
  const file = configPath();
  const fix = `The user can allow it under "catalogs" in ${file}, as a catalogue's "url" or among its "hosts".`;
  throw new EarthAgentError(
    "forbidden_path",
    `${origin} is not among the catalogues and hosts that may be fetched from.`,
    fix,
  );
}
