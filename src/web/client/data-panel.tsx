import type { VNode } from "preact";
import type { Layer, Overlay } from "../api.ts";
import type { Display } from "./display.ts";
import { Icon, Notice, Pending } from "./parts.tsx";
import type { Session } from "./session.ts";

const MOST_LAYERS = 300;

/** The outlines of a layer's files, to one scale. */
function Footprints({ layer: { files } }: { layer: Layer }): VNode {
  const extents = [
    ...new Map(
      files.filter(({ frame }) => frame.id === files[0]?.frame.id).map(({ extent }) => [String(extent), extent]),
    ).values(),
  ];
  const side = (index: 0 | 1 | 2 | 3): number[] => extents.map((extent) => extent[index]);
  const [west, south, east, north] = [
    Math.min(...side(0)),
    Math.min(...side(1)),
    Math.max(...side(2)),
    Math.max(...side(3)),
  ];
  const scale = 36 / Math.max(east - west, north - south);
  return (
    <svg class="footprints" viewBox="-20 -20 40 40" role="img" aria-label="Footprints">
      {extents.map(([left, bottom, right, top]) => (
        <rect
          key={`${left} ${top} ${right}`}
          x={(left - (west + east) / 2) * scale}
          y={((north + south) / 2 - top) * scale}
          width={(right - left) * scale}
          height={(top - bottom) * scale}
        />
      ))}
    </svg>
  );
}

function ShowButton({ item, display }: { item: Layer | Overlay; display: Display }): VNode {
  return (
    <button
      type="button"
      aria-label={`Show ${item.title}`}
      aria-pressed={display.has(item.id)}
      onClick={() => display.toggle(item)}
    >
      Show
    </button>
  );
}

export function DataPanel({ session, display }: { session: Session; display: Display }): VNode {
  const { value, error } = session.contents;
  return (
    <div class="scroll stack">
      <label class="dropzone">
        <Icon name="upload" />
        <span>
          <strong>Add files</strong>, or drop them anywhere
        </span>
        <span class="muted">Up to {session.setup.uploadMegabytes.toLocaleString("en")} MB each</span>
        <input
          type="file"
          multiple
          onChange={({ currentTarget }) => {
            session.upload([...(currentTarget.files ?? [])]);
            currentTarget.value = "";
          }}
        />
      </label>
      {!value && <Pending error={error}>Reading the folder…</Pending>}
      {value?.layers.length === 0 && <p class="muted">This folder holds no readable raster.</p>}
      {value?.layers.slice(0, MOST_LAYERS).map((layer) => (
        <section class="dataset" key={layer.id}>
          <Footprints layer={layer} />
          <div class="grow">
            <h2>{layer.title}</h2>
            {layer.origin !== layer.title && <p class="code">{layer.origin}</p>}
            {layer.facts.map((fact) => (
              <p class="muted" key={fact}>
                {fact}
              </p>
            ))}
          </div>
          <ShowButton item={layer} display={display} />
        </section>
      ))}
      {value && value.layers.length > MOST_LAYERS && (
        <p class="muted">{value.layers.length - MOST_LAYERS} more are not listed. Choose a sub-folder.</p>
      )}
      {value?.overlays.map((overlay) => (
        <section class="dataset" key={overlay.id}>
          <div class="grow">
            <h2>{overlay.title}</h2>
            <p class="muted">Vector shapes</p>
          </div>
          <ShowButton item={overlay} display={display} />
        </section>
      ))}
      {value?.unreadable.slice(0, 20).map(({ name, reason }) => (
        <Notice kind="warning" key={name}>
          {reason}
        </Notice>
      ))}
      {value && value.others.length > 0 && (
        <details>
          <summary>Other files ({value.others.length})</summary>
          <p class="code lines">{value.others.slice(0, MOST_LAYERS).join("\n")}</p>
        </details>
      )}
    </div>
  );
}
