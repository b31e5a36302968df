import { boundingExtent } from "ol/extent.js";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Extent, Frame, Layer } from "../api.ts";
import { type Display, isRaster, isShapes, type Shown } from "./display.ts";
import { posting, query, saveAs, send, sourceOf } from "./http.ts";
import { Icon, type IconName, Waiting } from "./parts.tsx";
import { isSomewhere, LON_LAT, ringIn } from "./projections.ts";
import type { Pen, Session } from "./session.ts";

const HINTS: Readonly<Record<Pen["draws"], string>> = {
  box: "Drag a box, or press Enter to take the whole view.",
  polygon: "Click each corner, and the first one again to finish.",
  point: "Click each place.",
};

/** The top raster with its style, what shows through it and the outlines over it; or the zones, if they are on top. */
function figureOf(layers: readonly Shown[], display: Display, format: string): Promise<Response> {
  const zones = layers.find((shown) => isRaster(shown) || (isShapes(shown) && !shown.item.isOutline));
  if (zones && isShapes(zones) && "run" in zones.item.source)
    return send(`runs/${zones.item.source.run}/zone-map/${zones.item.source.step}${query({ format })}`);
  const [top, under] = layers.filter(isRaster).filter(({ styled }) => styled);
  if (!top?.styled) return Promise.reject(new Error("A map needs a raster or a result by zone. Show one first."));
  const drawn = ({ item, styled }: Shown<Layer>): object => ({ source: sourceOf(display.fileOf(item)), ...styled });
  const { style, names = style.bands.map((band) => top.item.bands[band] ?? "") } = top.styled;
  const outlines = layers.filter(isShapes).filter(({ item }) => item.isOutline);
  return send(
    "figure",
    posting({
      ...{ ...drawn(top), names, format, title: top.item.title },
      under: under && style.colours?.some((colour) => colour.length > 7) ? drawn(under) : undefined,
      boundaries: outlines.flatMap(({ item }) => item.zones ?? []),
      boxes: outlines.flatMap(({ item: { source } }) => ("run" in source ? source : [])),
    }),
  );
}

interface ToolProps {
  readonly icon: IconName;
  readonly label: string;
  readonly isOn?: boolean;
  /** Absent where it cannot be used. */
  readonly onClick?: () => void;
}

function Tool({ icon, label, isOn, onClick }: ToolProps): VNode {
  return (
    <button type="button" class="quiet" title={label} aria-pressed={isOn} disabled={!onClick} onClick={onClick}>
      <Icon name={icon} />
      <span>{label}</span>
    </button>
  );
}

interface Props {
  readonly session: Session;
  readonly display: Display;
  readonly frame: Frame;
  /** Those that can be seen, from the top. */
  readonly layers: readonly Shown[];
  readonly isComparing: boolean;
  readonly onCompare?: () => void;
  onFit(): void;
}

export function MapTools({ session, display, frame, layers, isComparing, onCompare, onFit }: Props): VNode {
  const [saving, setSaving] = useState<"choosing" | "drawing">();
  const { pen, setPen } = session;
  const areaPen = (draws: Pen["draws"]): Pick<ToolProps, "isOn" | "onClick"> => {
    const take: Pen["take"] = (places, own) => {
      const ring = ringIn(LON_LAT, own, places).filter(isSomewhere);
      const extent = boundingExtent([...places]) as Extent;
      if (ring.length > 2 || !own.definition)
        session.save({ area: own.definition ? { ring } : { frame: own.id, extent } });
      setPen(undefined);
    };
    const isOn = pen?.id === draws;
    return {
      isOn,
      onClick:
        frame.definition || draws === "box" ? () => setPen(isOn ? undefined : { id: draws, draws, take }) : undefined,
    };
  };
  const save = (format: string): void => {
    setSaving("drawing");
    figureOf(layers, display, format)
      .then(async (reply) => saveAs(`map.${format}`, await reply.blob()))
      .catch(session.fail)
      .finally(() => setSaving(undefined));
  };
  return (
    <>
      <div class="card row">
        <Tool icon="area" label="Draw area" {...areaPen("box")} />
        <Tool icon="polygon" label="Polygon" {...areaPen("polygon")} />
        <Tool icon="swipe" label="Compare" isOn={isComparing} onClick={onCompare} />
        <Tool icon="fit" label="Fit" onClick={onFit} />
        <Tool
          icon="download"
          label="Save map"
          isOn={Boolean(saving)}
          onClick={() => setSaving(saving ? undefined : "choosing")}
        />
      </div>
      {saving && (
        <div class="card hint row">
          {saving === "drawing" ? (
            <Waiting>Drawing the figure…</Waiting>
          ) : (
            ["png", "svg"].map((format) => (
              <button type="button" key={format} onClick={() => save(format)}>
                Save as {format.toUpperCase()}
              </button>
            ))
          )}
        </div>
      )}
      {pen && (
        <p class="card hint row">
          {HINTS[pen.draws]}
          <button type="button" onClick={() => setPen(undefined)}>
            {pen.id === pen.draws ? "Cancel" : "Done"}
          </button>
        </p>
      )}
    </>
  );
}
