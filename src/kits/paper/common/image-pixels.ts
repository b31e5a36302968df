import { range } from "../../../core/collections.ts";
import { present } from "../../../core/errors.ts";
import type { BandInput } from "../../../data/fields/field.ts";
import type { FormulaJob } from "../../../engine/job.ts";
import { poolSummaries, type Summary } from "../../../stats/summary.ts";
import type { BandOptions, ToolContext } from "../../../toolbox/declare/context.ts";
import type { Dataset } from "../../../toolbox/declare/params.ts";

/** Builds a formula around the expression for a pixel's value. */
export type Transform = (x: string) => string;

export interface ImageOptions extends BandOptions {
  /** Stretch to 0..255 first. */
  readonly stretch?: boolean;
  /** The original reads one band too, rather than pooling all. */
  readonly oneBand?: boolean;
}

/** ⌊(x − min)/(max − min)·255⌋, or 0 for a constant image; invalid pixels stay so. */
export function stretched(x: string, low: string, high: string): string {
  return `where(${high} > ${low}, floor((${x} - ${low}) / (${high} - ${low}) * 255), 0 * ${x})`;
}

/** The pixels of one image that its statistics are taken over: one band, or under `earthbench` all bands pooled. */
export class ImagePixels {
  private constructor(
    private readonly context: ToolContext,
    private readonly bands: readonly BandInput[],
    private readonly value: Transform = (x) => x,
    private readonly constants: Readonly<Record<string, number>> = {},
  ) {}

  static async of(
    context: ToolContext,
    image: Dataset,
    { stretch, oneBand, ...options }: ImageOptions = {},
  ): Promise<ImagePixels> {
    const pooled = context.choose({ standard: false, earthbench: !oneBand });
    const bands = (pooled ? range(image.bands.length) : [options.index]).map((index) =>
      context.band(image, { ...options, index }),
    );
    const plain = new ImagePixels(context, bands);
    if (!stretch) return plain;
    const { min, max, count, total } = await plain.summarize();
    // In the original, one NaN spreads through the minimum and is then cast to 0 everywhere.
    if (context.profile === "earthbench" && count < total) return new ImagePixels(context, bands, () => "0");
    return new ImagePixels(context, bands, (x) => stretched(x, "lowest", "highest"), { lowest: min, highest: max });
  }

  /** What the stored band holds, before any stretch. */
  get meaning(): BandInput["meaning"] {
    return present(this.bands[0]).meaning;
  }

  /** A job with one result for each band. */
  job(transform: Transform = (x) => x, constants: Readonly<Record<string, number>> = {}): FormulaJob {
    const inputs = Object.fromEntries(this.bands.map((band, index) => [`band${index}`, band]));
    const formula = Object.keys(inputs)
      .map((name) => transform(this.value(name)))
      .join(", ");
    return { inputs, formula, constants: { ...this.constants, ...constants } };
  }

  async summarize(transform?: Transform, constants?: Readonly<Record<string, number>>): Promise<Summary> {
    return poolSummaries(await this.context.engine.summarize(this.job(transform, constants)));
  }

  async moments(): Promise<Summary> {
    return poolSummaries(await this.context.engine.summarize(this.job(), true));
  }

  async percentile(percent: number, transform?: Transform): Promise<number> {
    return present((await this.context.engine.percentiles([this.job(transform)], [percent]))[0]);
  }
}

/** For the tools whose originals crash on a file of several bands. */
export function forSingleBands(images: readonly Dataset[], context: ToolContext): ToolContext {
  return images.some(({ bands }) => bands.length > 1) ? context.asStandard() : context;
}
