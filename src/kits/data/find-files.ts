import { basename } from "node:path";
import * as z from "zod";
import { badArgument, EarthAgentError } from "../../core/errors.ts";
import { centreLonLat } from "../../core/grid.ts";
import { quote } from "../../core/json.ts";
import { listSome } from "../../core/text.ts";
import { openWithin } from "../../data/scenes/scene-index.ts";
import { hasRasterExtension } from "../../raster/open.ts";
import type { Raster } from "../../raster/types.ts";
import {
  dateInName,
  type Hemisphere,
  type IsoDate,
  isBetween,
  monthOf,
  parseDate,
  SEASONS,
  seasonMonths,
} from "../../sensors/dates.ts";
import { dateOf } from "../../sensors/meaning.ts";
import type { ToolContext } from "../../toolbox/declare/context.ts";
import { allFiles, choice, optional, shaped, text } from "../../toolbox/declare/params.ts";
import { annotated, defineTool } from "../../toolbox/declare/tool.ts";

interface Candidate {
  readonly file: string;
  readonly date?: IsoDate;
  readonly raster?: Raster;
}

async function examine(file: string, context: ToolContext): Promise<Candidate> {
  // A file that cannot be opened is still found; the tool that reads it says what is wrong with it.
  const raster = hasRasterExtension(file)
    ? await openWithin(context.workspace, file).catch(() => undefined)
    : undefined;
  return { file, raster, date: raster ? dateOf(raster) : dateInName(file) };
}

function bound(param: string, given: string | undefined): IsoDate | undefined {
  const date = given === undefined ? undefined : parseDate(given);
  if (given !== undefined && !date)
    throw badArgument(`${param} is ${quote(given)}, which is not a date.`, "Write it as 2016-07-27, 2016-07 or 2016.");
  return date;
}

async function hemisphereOf(candidates: readonly Candidate[], context: ToolContext): Promise<Hemisphere> {
  const grid = candidates.find(({ raster }) => raster?.grid.crs)?.raster?.grid;
  const place = grid && (await centreLonLat(grid));
  if (!place)
    context.findings.warn(
      "The files have no usable georeferencing, so northern seasons were assumed. Give hemisphere to be sure.",
    );
  return place && place[1] < 0 ? "south" : "north";
}

export const findFiles = defineTool({
  name: "find_files",
  summary: "Selects files by pattern, date range, months or season, in date order.",
  details:
    "Pass its id to other tools in place of a list. Dates come from the file names. Seasons are meteorological (northern summer is June to August), and follow the hemisphere that the images lie in.",
  params: {
    pattern: {
      ...allFiles("A pattern with * (or ** for any folders), a folder, or an earlier result."),
      required: false,
      default: "**/*",
    },
    start: optional(text("The first date, month or year to keep.")),
    end: optional(text("The last date, month or year to keep.")),
    months: optional(shaped("The months to keep, 1 to 12.", () => z.array(z.int().min(1).max(12)))),
    season: optional(choice("The season to keep.", [...SEASONS, "fall"])),
    hemisphere: optional(choice("Whose seasons; by default found from the georeferencing.", ["north", "south"])),
  },
  async run(args, context) {
    const [start, end] = [bound("start", args.start), bound("end", args.end)];
    const candidates = await context.engine.each(args.pattern, (file) => examine(file, context));
    const monthLists = args.months ? [args.months] : [];
    if (args.season) {
      const hemisphere = args.hemisphere ?? (await hemisphereOf(candidates, context));
      const months = seasonMonths(args.season === "fall" ? "autumn" : args.season, hemisphere);
      context.findings.note(`${args.season} in the ${hemisphere}ern hemisphere is months ${months.join(", ")}.`);
      monthLists.push(months);
    }
    const needsDate = Boolean(start ?? end ?? monthLists[0]);
    const found = candidates.filter(({ file, date }) => {
      if (!needsDate) return true;
      const month = date === undefined ? undefined : monthOf(date);
      if (date && (month || monthLists.length === 0))
        return isBetween(date, start, end) && monthLists.every((months) => months.includes(month ?? 0));
      context.findings.warn("no date in the name, so left out.", { file });
      return false;
    });
    if (found.length === 0) {
      const dates = candidates.flatMap(({ date }) => date ?? []).sort();
      const held =
        dates.length > 0
          ? `They run from ${dates[0]} to ${dates.at(-1)}.`
          : `None has a date in its name: ${listSome(args.pattern.map((path) => basename(path)))}.`;
      throw new EarthAgentError("no_data", `None of the ${candidates.length} files lies in that period.`, held);
    }
    return annotated(
      found.map(({ file }) => file),
      { labels: found.map(({ file, date }) => ({ file, date })) },
    );
  },
});
