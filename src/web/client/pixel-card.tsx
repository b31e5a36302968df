import type { VNode } from "preact";
import type { Frame, Layer, MapFile, Probe, Reading } from "../api.ts";
import { SeriesChart } from "./chart.tsx";
import { type Display, isShapes, type Shown } from "./display.ts";
import { inline, labelOf, unitSuffix } from "./format.ts";
import { type Loaded, post, saveAs, sourceOf, useLoaded } from "./http.ts";
import { nameOf } from "./layers-card.tsx";
import type { Choice } from "./map-controls.tsx";
import { IconButton, Pending } from "./parts.tsx";
import { converter, isSomewhere, LON_LAT, type Place } from "./projections.ts";
import type { Session } from "./session.ts";
import type { PickedShape } from "./stage.ts";

export interface Picked {
  readonly frame: Frame;
  readonly place: Place;
  readonly shape?: PickedShape;
}

type Reader = Choice & { readonly picked: Picked };

function lonLatOf({ frame, place }: Picked): Place | undefined {
  return [converter(frame, LON_LAT)(place)].find(isSomewhere);
}

function probeOf({ picked, shown: { styled } }: Reader, files: readonly MapFile[]): object | undefined {
  const place = { frame: picked.frame.id, point: picked.place, lonLat: lonLatOf(picked) };
  return styled && { ...place, bands: styled.style.bands, files: files.map(sourceOf) };
}

function useProbe(body: object | undefined): Loaded<Probe> {
  return useLoaded(JSON.stringify(body), () => post<Probe>("probe", body));
}

function spell({ pixel, values, unit }: Reading, { styled, item }: Shown<Layer>): string {
  if (!pixel) return "Outside the image";
  if (values.every((value) => value === null)) return "No data";
  const { style, names } = styled ?? {};
  if (values.length > 1)
    return values.map((value, at) => `${item.bands[style?.bands[at] ?? at]}: ${inline(value)}`).join("\n");
  const [value, name] = [inline(values[0]), names?.[style?.classes?.indexOf(values[0] as number) ?? -1]];
  return name && name !== value ? `${name} (${value})` : `${value}${unitSuffix(unit)}`;
}

function PixelSeries(reader: Reader): VNode | null {
  const { shown, file } = reader;
  const body = probeOf(reader, shown.item.files);
  const { value, error } = useProbe(body);
  if (!value) return <Pending error={error}>Reading every date…</Pending>;
  const readings = value.readings.filter(({ pixel }) => pixel);
  const unit = readings.find(({ date }) => date === file.date)?.unit;
  const points = readings.flatMap(({ date, values, ...rest }) =>
    date && rest.unit === unit ? [{ date, value: values[0] ?? null }] : [],
  );
  const download = async (): Promise<void> =>
    saveAs("pixel-series.csv", new Blob([(await post<{ csv: string }>("series", body)).csv], { type: "text/csv" }));
  if (readings.length === 0) return null;
  const title = `${nameOf(shown)} by date${unitSuffix(unit) && `, in ${unit}`}`;
  return (
    <figure>
      <SeriesChart points={points} marked={file.date} label={title} />
      <figcaption class="row">
        <span class="grow">
          {title}.{!file.query && " No cloud mask is added."}
        </span>
        <button type="button" onClick={download}>
          CSV
        </button>
      </figcaption>
    </figure>
  );
}

function PixelValue({ withSeries, ...reader }: Reader & { withSeries?: boolean }): VNode {
  const { shown, file } = reader;
  const { value, error } = useProbe(probeOf(reader, [file]));
  const [reading] = value?.readings ?? [];
  const isOneBand = shown.styled?.style.bands.length === 1;
  return (
    <div class="reading">
      <p class="muted">
        {[nameOf(shown), ...(shown.item.files.length > 1 || file.date ? [labelOf(file)] : [])].join(", ")}
      </p>
      {reading ? (
        <output class={isOneBand ? "" : "lines several"}>{spell(reading, shown)}</output>
      ) : (
        <Pending error={error ?? shown.error}>Reading…</Pending>
      )}
      {reading?.pixel && !file.query && (
        <p class="muted">
          {`Column ${reading.pixel[0]}, row ${reading.pixel[1]}.`}
          {reading.raw && " As stored: no calibration is known."}
        </p>
      )}
      {withSeries && isOneBand && shown.item.files.length > 1 && <PixelSeries {...reader} />}
    </div>
  );
}

interface Props {
  readonly session: Session;
  readonly display: Display;
  readonly picked: Picked;
  readonly layers: readonly Shown<Layer>[];
  /** The left side of the swipe. */
  readonly before?: Choice;
  onClose(): void;
}

/** The shape can become the area, and in a plain file so can all that share one of its texts. */
function ShapeFacts({ shape, session, display }: Pick<Props, "session" | "display"> & { shape: PickedShape }): VNode {
  const { zones, isOutline, title } = display.shown.filter(isShapes).find(({ id }) => id === shape.id)?.item ?? {};
  const choose = (name: string, field = zones?.field): void =>
    zones && session.save({ area: { zone: { path: zones.path, field, name } } });
  return (
    <div class="reading">
      <div class="row">
        <span class="muted grow">{title}</span>
        {zones && shape.zone !== undefined && (
          <button type="button" onClick={() => choose(shape.zone as string)}>
            Use as area
          </button>
        )}
      </div>
      <dl>
        {Object.entries(shape.properties).map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>
              {zones && isOutline && typeof value === "string" && value ? (
                <button
                  type="button"
                  class="link"
                  title={`Use all with this ${name} as the area`}
                  onClick={() => choose(value, name)}
                >
                  {value}
                </button>
              ) : (
                inline(value)
              )}
            </dd>
          </div>
        ))}
      </dl>
    </div>
  );
}

export function PixelCard({ session, picked, layers, before, display, onClose }: Props): VNode {
  const [lon, lat] = lonLatOf(picked) ?? [];
  return (
    <section class="card pixel" aria-label="Pixel">
      <div class="row">
        <strong class="grow">Pixel</strong>
        <IconButton icon="close" label="Close the pixel" onClick={onClose} />
      </div>
      {lon !== undefined && <p class="muted">{`Latitude ${lat?.toFixed(5)}, longitude ${lon.toFixed(5)}`}</p>}
      {picked.shape && <ShapeFacts shape={picked.shape} session={session} display={display} />}
      {before && <PixelValue picked={picked} {...before} />}
      {layers.map((shown) => (
        <PixelValue key={shown.id} picked={picked} shown={shown} file={display.fileOf(shown.item)} withSeries />
      ))}
    </section>
  );
}
