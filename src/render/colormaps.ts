import * as d3 from "d3-scale-chromatic";
import { badArgument, present } from "../core/errors.ts";
import { quote } from "../core/json.ts";

const ENTRIES = 256;

type ColourOfEntry = (entry: number) => number[];

function channels(hex: string): number[] {
  return [1, 3, 5].map((start) => Number.parseInt(hex.slice(start, start + 2), 16));
}

/** A map that is a table of 256 colours. */
function listed(colourAt: (position: number) => string): ColourOfEntry {
  return (entry) => channels(colourAt((entry + 0.5) / ENTRIES));
}

/** Matplotlib joins ColorBrewer's colours with straight lines, where d3 would use a spline. */
function joined(stops: readonly string[] | undefined): ColourOfEntry {
  const colours = present(stops).map(channels);
  return (entry) => {
    const position = (entry / (ENTRIES - 1)) * (colours.length - 1);
    const below = Math.min(Math.floor(position), colours.length - 2);
    const above = present(colours[below + 1]);
    return present(colours[below]).map((value, channel) =>
      Math.round(value + (present(above[channel]) - value) * (position - below)),
    );
  };
}

const MAPS = {
  viridis: listed(d3.interpolateViridis),
  magma: listed(d3.interpolateMagma),
  plasma: listed(d3.interpolatePlasma),
  inferno: listed(d3.interpolateInferno),
  gray: joined(["#000000", "#ffffff"]),
  Blues: joined(d3.schemeBlues[9]),
  Greens: joined(d3.schemeGreens[9]),
  Reds: joined(d3.schemeReds[9]),
  YlGn: joined(d3.schemeYlGn[9]),
  YlOrRd: joined(d3.schemeYlOrRd[9]),
  RdBu: joined(d3.schemeRdBu[11]),
  BrBG: joined(d3.schemeBrBG[11]),
  RdYlBu: joined(d3.schemeRdYlBu[11]),
  RdYlGn: joined(d3.schemeRdYlGn[11]),
  Spectral: joined(d3.schemeSpectral[11]),
} satisfies Record<string, ColourOfEntry>;

export const COLORMAP_NAMES = Object.keys(MAPS);

/**
 * The Matplotlib map of this name, in any case: red, green and blue of 256 entries, each rounded to 8 bits.
 * A name that ends in `_r` is reversed.
 */
export function colormap(name: string): Uint8Array {
  const wanted = name.toLowerCase().replace(/_r$/, "").replace("grey", "gray");
  const [, colourOf] = Object.entries(MAPS).find(([known]) => known.toLowerCase() === wanted) ?? [];
  if (!colourOf) {
    throw badArgument(
      `There is no colour map named ${quote(name)}.`,
      `Choose one of ${COLORMAP_NAMES.join(", ")}; add _r to reverse it.`,
    );
  }
  const colours = Array.from({ length: ENTRIES }, (_, entry) => colourOf(entry));
  return Uint8Array.from((/_r$/i.test(name) ? colours.reverse() : colours).flat());
}

/** The entry for a position from 0 to 1, as Matplotlib picks it. Positions beyond the ends take the end's. */
export function colormapEntry(position: number): number {
  return Math.max(0, Math.min(ENTRIES - 1, Math.floor(ENTRIES * position)));
}
