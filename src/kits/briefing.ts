import type { Profile } from "../engine/policy.ts";

const QUERY_FIRST = `- Start with query: one call answers most questions. It calibrates, masks cloud, aligns grids and checks units.
  ndvi.mean(space).argmax(time)  # the greenest date
  lst.during("summer 2020").mean(space).mean(time).to("°C")
  ndvi.mean(zones("wards.shp", "name")).mean(time).argmax(zone)
  (ndwi > 0).area(space).to("ha")  # open water on each date
  isfinite(ndvi).area(space)  # the clear area
  pr.sum(year).mean(space).trend()
  ((lst > 315).share(space) > 0.5).sum(time)  # dates on which half was hot
  a = ndvi.during("2020-06-01"); b = ndvi.during("2020-09-05"); (b - a < -0.1).share(space)
  t = lst.mean(space); top = t.argmax(time); n = t.count(time); t.mean(time)  # named numbers are shown too
- Other tools take files as patterns, copied from the summary of the data. Sets pair up by date. Leave output names out.`;

const AS_IN_THE_PAPER = `- The tools of the index, inversion, perception, analysis and statistics kits use stored values as they are: they apply no scale or offset, and count fill values as data, unless a description says otherwise. Mask cloud where there is a QA band.
- Give files as patterns, copied from the summary of the data. Sets pair up by date, and single-scene tools take sets too. Leave output names out.`;

/** How to go about a question, for a model in the loop or behind an MCP client. */
export const BRIEFINGS: Readonly<Record<Profile, string>> = { standard: QUERY_FIRST, earthbench: AS_IN_THE_PAPER };
