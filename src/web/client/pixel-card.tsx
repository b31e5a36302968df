import type { VNode } from "preact";
import type { MapFile, Probe, Reading } from "../api.ts";
import { SeriesChart } from "./chart.tsx";
import type { Display, Shown } from "./display.ts";
import { inline, unitSuffix } from "./format.ts";
import { type Loaded, post, sourceOf, useLoaded } from "./http.ts";
import { labelOf } from "./layers-card.tsx";
import { IconButton, Pending } from "./parts.tsx";
import type { Place } from "./stage.ts";

export interface Picked {
  readonly frame: string;
  readonly place: Place;
  /** Those of the shape under it. */
  readonly properties?: Record<string, unknown>;
}

function probeOf({ frame, place }: Picked, { styled }: Shown, files: readonly MapFile[]): object | undefined {
  return styled && { frame, point: place, bands: styled.style.bands, files: files.map(sourceOf) };
}

function useProbe(body: object | undefined): Loaded<Probe> {
  return useLoaded(JSON.stringify(body), () => post<Probe>("probe", body));
}

function spell({ pixel, values, unit }: Reading): string {
  if (!pixel) return "Outside the image";
  return values.every((value) => value === null) ? "No data" : `${values.map(inline).join(", ")}${unitSuffix(unit)}`;
}

async function download(body: object | undefined): Promise<void> {
  const { csv } = await post<{ csv: string }>("series", body);
  const href = URL.createObjectURL(new Blob([csv], { type: "text/csv" }));
  Object.assign(document.createElement("a"), { href, download: "pixel-series.csv" }).click();
  URL.revokeObjectURL(href);
}

function PixelValue({ picked, shown, file }: { picked: Picked; shown: Shown; file: MapFile }): VNode {
  const { value, error } = useProbe(probeOf(picked, shown, [file]));
  const [reading] = value?.readings ?? [];
  if (!reading) return <Pending error={error ?? shown.error}>Reading…</Pending>;
  const [lon, lat] = value?.lonLat ?? [];
  return (
    <div class="reading">
      <p class="muted">{[...new Set([shown.layer.title, labelOf(file)])].join(", ")}</p>
      <output>{spell(reading)}</output>
      {reading.pixel && (
        <p class="muted lines">
          {`Column ${reading.pixel[0]}, row ${reading.pixel[1]}`}
          {lon !== undefined && lat !== undefined && `\nLatitude ${lat.toFixed(5)}, longitude ${lon.toFixed(5)}`}
          {reading.raw && "\nAs stored: no calibration is known."}
        </p>
      )}
    </div>
  );
}

function PixelSeries({ picked, shown, file }: { picked: Picked; shown: Shown; file: MapFile }): VNode | null {
  const body = probeOf(picked, shown, shown.layer.files);
  const { value, error } = useProbe(body);
  if (!value) return <Pending error={error}>Reading every date…</Pending>;
  const readings = value.readings.filter(({ pixel }) => pixel);
  const unit = readings.find(({ date }) => date === file.date)?.unit;
  const points = readings.flatMap(({ date, values, ...rest }) =>
    date && rest.unit === unit ? [{ date, value: values[0] ?? null }] : [],
  );
  if (readings.length === 0) return null;
  return (
    <>
      <SeriesChart points={points} marked={file.date} label="The pixel by date" />
      <div class="row">
        <span class="muted grow">No cloud mask is added.</span>
        <button type="button" onClick={() => download(body)}>
          CSV
        </button>
      </div>
    </>
  );
}

interface Props {
  readonly picked: Picked;
  readonly layers: readonly Shown[];
  /** The left side of the swipe. */
  readonly before?: { readonly shown: Shown; readonly file: MapFile };
  readonly display: Display;
  onClose(): void;
}

export function PixelCard({ picked, layers, before, display, onClose }: Props): VNode {
  const [top] = layers;
  const hasSeries = top && top.layer.files.length > 1 && top.styled?.style.bands.length === 1;
  return (
    <section class="card pixel" aria-label="Pixel">
      <div class="row">
        <strong class="grow">Pixel</strong>
        <IconButton icon="close" label="Close the pixel" onClick={onClose} />
      </div>
      {before && <PixelValue picked={picked} {...before} />}
      {layers.map((shown) => (
        <PixelValue key={shown.layer.id} picked={picked} shown={shown} file={display.fileOf(shown.layer)} />
      ))}
      {hasSeries && <PixelSeries picked={picked} shown={top} file={display.fileOf(top.layer)} />}
      {picked.properties && (
        <dl>
          {Object.entries(picked.properties).map(([name, value]) => (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{inline(value)}</dd>
            </div>
          ))}
        </dl>
      )}
    </section>
  );
}
