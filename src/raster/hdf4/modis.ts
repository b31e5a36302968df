import { basename } from "node:path";
import { numberAttributes } from "../arrays/variable.ts";
import type { Variable } from "../types.ts";

/** MODIS's atmosphere products subtract `add_offset` before they scale. Its land products add it afterwards. */
export function subtractsOffset(product: string): boolean {
  return /^M[OYC]D(0[4-8]|ATM)/i.test(basename(product));
}

/** The vegetation indices and daily reflectances state a divisor, such as 10000, as their `scale_factor`. */
function statesDivisor(product: string, scale: number): boolean {
  return /^M[OY]D(09|13)/i.test(basename(product)) && [10, 100, 10_000].includes(scale);
}

/** The variable with a scale and offset that mean what they do in CF. `product` is a short name or a path. */
export function withTrueScaling(variable: Variable, product: string): Variable {
  const [[scale = 1], [offset = 0]] = [
    numberAttributes(variable, "scale_factor"),
    numberAttributes(variable, "add_offset"),
  ];
  const attributes = {
    ...variable.attributes,
    ...(subtractsOffset(product) && { add_offset: [-offset * scale] }),
    ...(statesDivisor(product, scale) && { scale_factor: [1 / scale] }),
  };
  return { ...variable, attributes };
}
