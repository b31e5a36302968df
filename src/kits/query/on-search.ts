import { boxAround, inDegrees } from "../../catalog/areas.ts";
import { SearchData } from "../../catalog/search-data.ts";
import { mapInOrder, unique } from "../../core/collections.ts";
import { LON_LAT } from "../../core/crs.ts";
import { present } from "../../core/errors.ts";
import { Findings } from "../../core/findings.ts";
import type { Bounds } from "../../core/grid.ts";
import { longitudeNear } from "../../core/projection.ts";
import { brief } from "../../core/text.ts";
import type { Collection } from "../../data/collection.ts";
import type { Zones } from "../../data/zones.ts";
import { rastersBehind } from "../../query/passes.ts";
import type { QueryPlan } from "../../query/query.ts";
import type { Host } from "../../query/sources.ts";
import type { ToolContext } from "../../toolbox/declare/context.ts";
import { verticesOf } from "../../vector/geometry.ts";
import { crsOfLayer } from "../../vector/place.ts";

// A query on a search's scenes is planned twice: on what the catalogue states, to learn what to fetch, and on the files.

/** In pixels round a query's own area, for the steps that look at a pixel's neighbours. */
const MARGIN = 2;

/** For each reduction of space, and a result that keeps it, the area that it is confined to, if any. */
function areasOf({ passes, value }: QueryPlan): (Zones | undefined)[] {
  return unique([...passes.flat().map(({ step }) => step.zones), ...(value.axis === "space" ? [value.areas[0]] : [])]);
}

async function boxOf(areas: readonly Zones[]): Promise<Bounds> {
  const places = await mapInOrder(areas, 1, ({ layer, members }) =>
    inDegrees(
      members.flatMap(verticesOf),
      crsOfLayer(layer, LON_LAT, () => {}),
      layer.path,
    ),
  );
  return boxAround(places.flat());
}

function holds([west, south, east, north]: Bounds, inner: Bounds): boolean {
  const beyondWest = (longitude: number): number => longitudeNear(longitude, west + 180) - west;
  return south <= inner[1] && inner[3] <= north && [inner[0], inner[2]].every((x) => beyondWest(x) <= beyondWest(east));
}

/** With `fetches` false, the plan is only good to be explained. */
export async function planOnSearch(
  resultsPath: string,
  plan: (host: Host) => Promise<QueryPlan>,
  fetches: boolean,
  context: ToolContext,
): Promise<QueryPlan> {
  const { engine, workspace, scenes, sources } = context;
  const hostOf = (collection: Collection, findings: Findings): Host => ({
    ...{ engine, workspace, scenes, sources, findings, collection },
    lookUp: (reference) => context.lookUp(reference),
  });
  const data = new SearchData(resultsPath, context);
  const draft = await plan(hostOf(data.stated(), fetches ? new Findings() : context.findings));
  if (!fetches) return draft;
  const areas = areasOf(draft);
  const named = areas.filter((each) => each !== undefined);
  const own = named.length > 0 ? await boxOf(named) : undefined;
  // A cell of another grid may reach any distance beyond the area.
  const isConfined = own && named.length === areas.length && !/\.\s*on\s*\(/i.test(draft.query.source);
  const { area } = data;
  if (area && !isConfined) {
    const box = area.map((degrees) => brief(degrees, 7)).join(", ");
    context.findings.note(`Space is the search's area: the rows and columns of each scene that cover box(${box}).`);
    if (own && !holds(area, own))
      context.findings.warn("The query's areas reach beyond the search's, and only what lies in that counts.");
  }
  const needed = rastersBehind(draft.contents, true);
  const collection = await (isConfined ? data.fetched(needed, present(own), MARGIN) : data.fetched(needed, area, 0));
  return plan(hostOf(collection, context.findings));
}
