import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { present, toFailure } from "../core/errors.ts";
import { referencedIds } from "../toolbox/call/references.ts";
import { type Drawn, keyChart } from "./key-chart.ts";
import { type DrawingOptions, keyMap } from "./key-map.ts";
import { passagesOf } from "./passages.ts";
import { RecordedFiles } from "./recorded-files.ts";
import { type GoodStep, isGood, type Story } from "./story.ts";

export interface KeyFigure extends Omit<Drawn, "figure"> {
  /** A `data:` address. */
  readonly image: string;
  readonly description: string;
}

export interface KeyFigures {
  readonly figures: readonly KeyFigure[];
  /** Why a figure is missing. */
  readonly problems: readonly string[];
}

/** Their pictures have legends and margins, and are no rasters to map. */
const PICTURE_TOOL = /^(draw_map|draw_chart|view_image)$/;
const MOST_OF_ONE_TOOL = 6;

const dataAddress = (type: string, bytes: Buffer): string => `data:image/${type};base64,${bytes.toString("base64")}`;

function embedded({ figure: { svg, title, subtitle }, ...rest }: Drawn): KeyFigure {
  return {
    ...rest,
    image: dataAddress("svg+xml", Buffer.from(svg)),
    description: [title, subtitle].filter(Boolean).join(": "),
  };
}

/** The steps that the last answer rests on, or else all of its question's; the latest first. */
function supportingSteps(story: Story): GoodStep[] {
  const exchange = present(story.exchanges.at(-1));
  const wanted = new Set(passagesOf(exchange, story.steps).flatMap(({ step }) => step ?? []));
  if (wanted.size === 0) for (const { id } of exchange.steps) wanted.add(id);
  const latestFirst = story.steps.filter(isGood).reverse();
  for (const { id, args } of latestFirst)
    if (wanted.has(id)) for (const earlier of referencedIds(args)) wanted.add(earlier);
  return latestFirst.filter(({ id, tool }) => wanted.has(id) && !PICTURE_TOOL.test(tool));
}

/** The figures that a tool drew for the last question, while the run still has them. */
async function drawnBy(tool: string, story: Story, files: RecordedFiles): Promise<KeyFigure[]> {
  const steps = present(story.exchanges.at(-1))
    .steps.filter(isGood)
    .filter((step) => step.tool === tool);
  const writers = new Map(steps.flatMap(({ id, finished }) => finished.outcome.outputs.map((file) => [file, id])));
  const figures: KeyFigure[] = [];
  for (const [file, id] of [...writers].slice(-MOST_OF_ONE_TOOL)) {
    const path = await files.locate(file).catch(() => "");
    const type = /\.png$/i.test(path) ? "png" : /\.svg$/i.test(path) && "svg+xml";
    if (type) figures.push({ image: dataAddress(type, readFileSync(path)), description: basename(path), steps: [id] });
  }
  return figures;
}

/** The run's own figures, or else a map and a chart of what its last answer rests on. It never throws. */
export async function keyFigures(story: Story, options: DrawingOptions): Promise<KeyFigures> {
  const files = new RecordedFiles(story);
  const problems: string[] = [];
  const figuresOf = async (
    kind: "map" | "chart",
    draw: (steps: GoodStep[]) => Promise<Drawn[]>,
  ): Promise<KeyFigure[]> => {
    try {
      const own = await drawnBy(`draw_${kind}`, story, files);
      return own.length > 0 ? own : (await draw(supportingSteps(story))).map(embedded);
    } catch (error) {
      const reason = options.signal?.aborted
        ? 'the run was cancelled. "earth-agent report" draws it.'
        : toFailure(error).message;
      problems.push(`There is no ${kind}: ${reason}`);
      return [];
    }
  };
  const charts = await figuresOf("chart", keyChart);
  const maps = await figuresOf("map", (steps) => keyMap(steps, files, charts.length === 0, options));
  return { figures: [...maps, ...charts], problems };
}
