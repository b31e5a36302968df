import { join } from "node:path";
import h5 from "h5wasm/node";
import { scratch } from "./files.ts";

/** Writes datasets given as `{data, shape, dims, ...attributes}`; `dims` names the datasets that are its axes. */
export async function makeHdf5(datasets, finish) {
  await h5.ready;
  const path = join(scratch(), "made.h5");
  const file = new h5.File(path, "w");
  for (const [name, { data, shape, dims = [], ...attributes }] of Object.entries(datasets)) {
    const steps = name.split("/");
    const group = steps.slice(0, -1).reduce((above, step) => above.get(step) ?? above.create_group(step), file);
    const dataset = group.create_dataset({ name: steps.at(-1), data, shape });
    for (const [key, value] of Object.entries(attributes)) dataset.create_attribute(key, value);
    for (const [axis, scale] of dims.entries()) dataset.attach_scale(axis, `/${scale}`);
  }
  finish?.(file);
  file.close();
  return path;
}

export const axis = (units, ...values) => ({ data: Float64Array.from(values), units });
export const LAT_LON = { lat: axis("degrees_north", 10, 11), lon: axis("degrees_east", 20, 21, 22) };
export const field = (values, extra) => ({
  data: Int16Array.from(values),
  shape: [2, 3],
  dims: ["lat", "lon"],
  ...extra,
});
