import { mapInOrder } from "../core/collections.ts";
import { ownerOf } from "../data/fields/extents.ts";
import type { Field } from "../data/fields/field.ts";
import type { Reader } from "../data/reader.ts";
import { parseQuery } from "../query/parse.ts";
import type { Rasters } from "../query/values.ts";
import type { Shape } from "../vector/types.ts";

/** The heart of a query, as a title: its result without the selections of time and place. */
export function describeQuery(expression: string): string {
  const text = expression.slice(parseQuery(expression).preamble.length);
  const bare = text.replace(/\.(during|within)\((?:"[^"]*"|[^()"]|\((?:"[^"]*"|[^()"])*\))*\)/g, "").trim();
  return bare.replace(/files\("(?:r\d+\/)?([^"]*)"\)/g, "$1").replace(/^\(([^()]*)\)$/, "$1");
}

/** The outlines of the areas that a raster is limited to, in its pixels. */
export async function boundariesBehind({ areas }: Rasters, field: Field, reader: Reader): Promise<Shape[]> {
  return (await mapInOrder(areas.slice(0, 1), 1, (area) => area.on(ownerOf(field), reader))).flatMap(
    ({ shapes }) => shapes,
  );
}
