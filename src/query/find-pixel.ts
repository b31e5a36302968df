import { toLonLat } from "../core/crs.ts";
import { present } from "../core/errors.ts";
import { applyAffine, type Grid } from "../core/grid.ts";
import { isPlaced, longitudeNear } from "../core/projection.ts";
import { plural } from "../core/text.ts";
import { formulaField, kernelField } from "../data/fields/field.ts";
import type pixelNumber from "../data/fields/pixel-number.kernel.ts";
import type { Reader } from "../data/reader.ts";
import { kernelNamed } from "../engine/kernel.ts";
import { reduceSpace } from "./reduce-space.ts";
import type { Numbers, Rasters } from "./values.ts";
import { Lazy } from "./values.ts";

const NUMBERING = { kernel: kernelNamed<typeof pixelNumber>("pixel-number"), params: undefined, inputs: [], planes: 1 };

async function placeOf(grid: Grid, number: number): Promise<string> {
  const [column, row] = [number % grid.width, Math.floor(number / grid.width)];
  const place = isPlaced(grid) && (await toLonLat(grid.crs, applyAffine(grid.geotransform, [column + 0.5, row + 0.5])));
  if (!place) return `column ${column}, row ${row}`;
  const degrees = (angle: number, sides: string): string =>
    `${Math.abs(angle).toFixed(5)}° ${sides[Number(angle < 0)]}`;
  return `${degrees(place[1], "NS")}, ${degrees(longitudeNear(place[0], 0), "EW")}`;
}

/** For each time, the highest or lowest value and the centre of its pixel. A second pass finds the first that holds it. */
export function findPixel(value: Rasters, sign: 1 | -1, description: string, reader: Reader): Numbers {
  const extremes = reduceSpace(value, { statistic: sign > 0 ? "max" : "min" }, value.measure, { description }, reader);
  const holders = value.slices.map(({ time, content }, at) => {
    const extreme = present(extremes.slices[at]).content;
    const numbered = new Lazy([content, extreme], async () => {
      const [x, [cell]] = [await content.get(), await extreme.get()];
      const inputs = { x, number: kernelField(x.grid, NUMBERING), extreme: present(cell).value };
      return formulaField("keep(number, x == extreme)", inputs);
    });
    return { time, content: numbered };
  });
  const firsts = reduceSpace({ ...value, slices: holders }, { statistic: "min" }, {}, { description }, reader);
  const slices = holders.map(({ time, content }, at) => ({
    time,
    content: Lazy.all([extremes, firsts].map((each) => present(each.slices[at]).content)).map(async (both) => {
      const [cell, { value: number, valid = 0 }] = [present(both[0]?.[0]), present(both[1]?.[0])];
      if (valid > 1)
        reader.findings.warn(`${plural(valid, "pixel")} hold that value, and the first is given.`, {
          file: time?.label,
        });
      return [{ ...cell, found: { zone: valid > 0 ? await placeOf((await content.get()).grid, number) : undefined } }];
    }),
  }));
  return { ...extremes, slices };
}
