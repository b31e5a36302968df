import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Frame, Layer, Shapes } from "../api.ts";
import { type Display, isRaster, type Shown } from "./display.ts";
import { IconButton, Notice } from "./parts.tsx";
import { meets } from "./projections.ts";
import type { Session } from "./session.ts";
import { Legend, StyleEditor } from "./style-editor.tsx";

/** A layer's title, or where one of several bands is shown, that band's name. */
export function nameOf({ item, styled }: Shown<Layer>): string {
  const [band, other] = styled?.style.bands ?? [];
  const name = band !== undefined && other === undefined && item.bands.length > 1 && item.bands[band];
  return name ? `${name} of ${item.origin}` : item.title;
}

interface Props {
  readonly session: Session;
  readonly display: Display;
  readonly frame: Frame;
  shapesOf(shown: Shown): Shapes | undefined;
}

function Row({ shown, session: { setup }, display, frame, shapesOf }: Props & { shown: Shown }): VNode {
  const { id, item, error, opacity, isHidden, styled = shapesOf(shown)?.legend } = shown;
  const file = isRaster(shown) ? display.fileOf(shown.item) : undefined;
  const name = isRaster(shown) ? nameOf(shown) : item.title;
  const origin = "origin" in item && !name.includes(item.origin) && item.origin;
  return (
    <div class="layer">
      <div class="row">
        <input
          type="checkbox"
          aria-label={`${name} is visible`}
          checked={!isHidden}
          onChange={() => display.change(id, { isHidden: !isHidden })}
        />
        {"isOutline" in item && item.isOutline && <i class="outline" />}
        <strong class="grow" title={file?.name}>
          {name} {file?.date && <span class="muted">{file.date}</span>}
        </strong>
        {shown !== display.shown[0] && (
          <IconButton icon="up" label={`Raise ${name}`} onClick={() => display.raise(id)} />
        )}
        <IconButton icon="close" label={`Remove ${name}`} onClick={() => display.remove(id)} />
      </div>
      {error && <Notice>{error}</Notice>}
      {!isHidden && (
        <>
          {file && !meets(file.frame, frame) && (
            <p class="muted">Hidden: it and the top layer have no known place in common. Raise it to see it.</p>
          )}
          {styled && <Legend styled={styled} layer={"bands" in item ? item : undefined} setup={setup} />}
          <details>
            <summary class="muted one-line">Style{origin && <span title={origin}> · {origin}</span>}</summary>
            <label class="row muted">
              Opacity
              <input
                class="grow"
                type="range"
                min={0}
                max={1}
                step={0.05}
                value={opacity}
                onInput={({ currentTarget }) => display.change(id, { opacity: currentTarget.valueAsNumber })}
              />
            </label>
            {isRaster(shown) && styled && <StyleEditor {...{ shown, styled, display, setup }} />}
          </details>
        </>
      )}
    </div>
  );
}

function AddLayer({ session: { contents, results }, display }: Pick<Props, "session" | "display">): VNode {
  const { layers = [], overlays = [], variables = [] } = contents.value ?? {};
  const groups: Record<string, { label: string; add(): void }[]> = {
    Results: results.map((result) => ({
      label: `$${result.id} ${result.title}`,
      add: () => display.showResult(result),
    })),
    Data: [...layers, ...overlays]
      .filter(({ id }) => !display.has(id))
      .map((item) => ({
        label: "origin" in item && item.origin !== item.title ? `${item.title} (${item.origin})` : item.title,
        add: () => display.toggle(item),
      })),
    "Variables, without cloud": variables.map(({ name }) => ({ label: name, add: () => display.showVariable(name) })),
  };
  const all = Object.values(groups).flat();
  return (
    <select
      aria-label="Add a layer"
      onChange={({ currentTarget }) => {
        all[currentTarget.selectedIndex - 1]?.add();
        currentTarget.selectedIndex = 0;
      }}
    >
      <option value="">Add a layer…</option>
      {Object.entries(groups).map(
        ([name, options]) =>
          options.length > 0 && (
            <optgroup key={name} label={name}>
              {options.map(({ label }, at) => (
                <option key={at}>{label}</option>
              ))}
            </optgroup>
          ),
      )}
    </select>
  );
}

export function LayersCard(props: Props): VNode {
  const [startsOpen] = useState(() => matchMedia("(min-width: 821px)").matches);
  const { session, display, frame } = props;
  return (
    <details class="card layers" open={startsOpen}>
      <summary class="one-line">
        Layers{" "}
        <span class="muted" title={frame.label}>
          {frame.label}
        </span>
      </summary>
      {display.shown.map((shown) => (
        <Row key={shown.id} shown={shown} {...props} />
      ))}
      <AddLayer session={session} display={display} />
    </details>
  );
}
