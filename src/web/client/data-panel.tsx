import type { VNode } from "preact";
import type { Layer, Overlay, Result } from "../api.ts";
import type { Display } from "./display.ts";
import { query, request } from "./http.ts";
import { Icon, IconButton, Notice, Pending } from "./parts.tsx";
import { Files, TableLink } from "./result.tsx";
import type { Session } from "./session.ts";
import { picked } from "./uploads.ts";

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

interface Props {
  readonly session: Session;
  readonly display: Display;
}

function ResultCard({ result, session, display }: Props & { result: Result }): VNode {
  const { id, run, step, title, kind, files } = result;
  return (
    <section class="dataset kept">
      <span class="code">${id}</span>
      <div class="grow">
        <h2>
          <button type="button" class="link" onClick={() => session.go({ run, tab: "Ask" })}>
            {title}
          </button>
        </h2>
        <Files run={run} paths={files.map(({ path }) => path)} />
      </div>
      {kind !== "files" && <TableLink run={run} step={step} />}
      {result.isMapped && (
        <button type="button" aria-label={`Show $${id}`} onClick={() => display.showResult(result)}>
          Show
        </button>
      )}
    </section>
  );
}

function FileChoice({ session, joins, isFolder }: { session: Session; joins: boolean; isFolder?: boolean }): VNode {
  return (
    <input
      type="file"
      multiple
      {...(isFolder && { webkitdirectory: true })}
      onChange={({ currentTarget }) => {
        session.uploads.add(picked(currentTarget.files), joins);
        currentTarget.value = "";
      }}
    />
  );
}

export function DataPanel({ session, display }: Props): VNode {
  const { contents, results, folder } = session;
  const { value, error } = contents;
  const remove = (name: string): unknown =>
    request(`added${query({ folder, name })}`, { method: "DELETE" }).then(session.reload, session.fail);
  return (
    <div class="scroll stack">
      {/* biome-ignore-start lint/a11y/noLabelWithoutControl: FileChoice is the control. */}
      <label class="dropzone picker">
        <Icon name="upload" />
        <span>
          <strong>Add files</strong> to this data, or drop them anywhere
        </span>
        <span class="muted">Up to {session.setup.uploadMegabytes.toLocaleString("en")} MB each</span>
        <FileChoice session={session} joins />
      </label>
      <div class="row">
        <label class="button picker">
          Open other files
          <FileChoice session={session} joins={false} />
        </label>
        <label class="button picker">
          Open a folder
          <FileChoice session={session} joins={false} isFolder />
        </label>
      </div>
      {/* biome-ignore-end lint/a11y/noLabelWithoutControl: FileChoice is the control. */}
      {results.length > 0 && (
        <>
          <h3>Results</h3>
          <div class="stack results">
            {results.map((result) => (
              <ResultCard key={result.id} {...{ result, session, display }} />
            ))}
          </div>
          <h3>Data</h3>
        </>
      )}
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
      {value && value.added.length > 0 && (
        <details>
          <summary>Files added here ({value.added.length})</summary>
          {value.added.map((name) => (
            <div class="row" key={name}>
              <span class="code grow">{name}</span>
              <IconButton icon="close" label={`Remove ${name} from the data`} onClick={() => remove(name)} />
            </div>
          ))}
        </details>
      )}
      {value && value.others.length > 0 && (
        <details>
          <summary>Other files ({value.others.length})</summary>
          <p class="code lines">{value.others.slice(0, MOST_LAYERS).join("\n")}</p>
        </details>
      )}
    </div>
  );
}
