import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Extent, MapFile, Overlay } from "../api.ts";
import type { Display } from "./display.ts";
import { query, request, useLoaded } from "./http.ts";
import { LayersCard, labelOf } from "./layers-card.tsx";
import { Empty, Icon, Notice, Waiting } from "./parts.tsx";
import { type Picked, PixelCard } from "./pixel-card.tsx";
import type { Session } from "./session.ts";
import { type Drawn, Stage, type StageEvents } from "./stage.ts";

function shapesPath({ source }: Overlay, { path: on }: MapFile): string {
  return "path" in source
    ? `shapes${query({ path: source.path, on })}`
    : `runs/${source.run}/boxes/${source.step}${query({ on })}`;
}

function DateSlider({
  files,
  file,
  onChange,
}: {
  files: readonly MapFile[];
  file: MapFile;
  onChange(file: MapFile): void;
}): VNode {
  const index = files.indexOf(file);
  return (
    <div class="card dates">
      <strong>{labelOf(file)}</strong>
      <input
        type="range"
        aria-label="Date"
        aria-valuetext={labelOf(file)}
        min={0}
        max={files.length - 1}
        value={index}
        onInput={({ currentTarget }) => onChange(files[currentTarget.valueAsNumber] ?? file)}
      />
      <span class="muted">{`${index + 1} of ${files.length}`}</span>
    </div>
  );
}

export function MapPane({ session, display }: { session: Session; display: Display }): VNode {
  const [target, stage, events] = [useRef<HTMLDivElement>(null), useRef<Stage>(null), useRef<StageEvents>(null)];
  const [drawing, setDrawing] = useState(false);
  const [busy, setBusy] = useState(false);
  const [picked, setPicked] = useState<Picked>();
  const [compared, setCompared] = useState<string>();
  const [split, setSplit] = useState(50);

  const [top] = display.layers;
  const file = top && display.fileOf(top.layer);
  const frame = file?.frame.id;
  const here = display.layers.filter(({ layer }) => display.fileOf(layer).frame.id === frame);
  const choices = here.flatMap((shown) =>
    shown.layer.files.filter((each) => each.frame.id === frame).map((each) => ({ shown, file: each })),
  );
  const before = choices.find((choice) => choice.file.id === compared);
  const sides = [
    ...(before ? [{ ...before, side: "before" as const }] : []),
    ...here.map((shown) => ({ shown, file: display.fileOf(shown.layer), side: "after" as const })),
  ];
  const drawn = sides.flatMap(({ shown: { layer, styled, opacity }, ...rest }): Drawn[] =>
    styled ? [{ id: layer.id, style: styled.style, opacity, ...rest }] : [],
  );
  const pin = picked?.frame === frame ? picked : undefined;
  const paths = file ? display.overlays.map((overlay) => shapesPath(overlay, file)) : [];
  const shapes = useLoaded(paths.join(), () =>
    Promise.all(paths.map((path) => request<{ warnings?: string[] }>(path))),
  );

  const setArea = (extent: Extent | undefined): void => {
    setDrawing(false);
    if (frame && extent) session.setArea({ frame, extent });
  };
  events.current = {
    onPick: (place, properties) => frame && !drawing && setPicked({ frame, place, properties }),
    onBox: setArea,
    onBusy: setBusy,
    onTileError: (url) =>
      request(url.replace("/api/", "")).catch(
        ({ name, message }: Error) => name === "Error" && session.setProblem(message),
      ),
  };
  useLayoutEffect(() => {
    stage.current ??= new Stage(target.current as HTMLElement, () => events.current as StageEvents);
    stage.current.follow(file);
  }, [file?.path, file?.stamp]);
  useLayoutEffect(() => {
    stage.current?.showRasters(drawn);
    stage.current?.setDrawing(drawing);
    stage.current?.showMarks(session.area?.frame === frame ? session.area?.extent : undefined, pin?.place);
  });
  useEffect(() => stage.current?.showShapes(shapes.value ?? []), [shapes.value]);
  useEffect(() => setPicked(undefined), [session.folder]);

  const onKeyDown = ({ key, target: focused }: KeyboardEvent): void => {
    if (key === "Escape") (drawing ? setArea : setPicked)(undefined);
    if (key !== "Enter" || focused !== target.current) return;
    if (drawing) setArea(stage.current?.visibleExtent());
    else stage.current?.pickCentre();
  };
  const compare = (): void => {
    const files = top?.layer.files ?? [];
    const earlier = files.length > 1 ? files[0] : choices[1]?.file;
    if (!before && earlier === file) display.goTo(files.at(-1) as MapFile);
    setCompared(before ? undefined : earlier?.id);
  };
  const draw = (): void => {
    setDrawing(!drawing);
    target.current?.focus();
  };
  const isLoading = busy || here.some(({ styled, error }) => !styled && !error);

  return (
    <section
      class={`map-pane${file ? "" : " is-empty"}${before ? " swiping" : ""}${drawing ? " is-drawing" : ""}`}
      aria-label="Map"
      aria-busy={isLoading}
      style={{ "--split": `${split}%` }}
      onKeyDown={onKeyDown}
    >
      <div
        class="map"
        ref={target}
        role="application"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the map takes keys.
        tabIndex={0}
        aria-label="Map. Arrow keys pan, plus and minus zoom, and Enter reads the middle pixel."
      />
      {!file && (
        <Empty title="Nothing on the map">
          <p>Inputs and results appear here. Choose one under Data.</p>
        </Empty>
      )}
      {before && file && (
        <div class="swipe">
          <input
            type="range"
            aria-label="Swipe"
            min={0}
            max={100}
            step={0.5}
            value={split}
            onInput={({ currentTarget }) => setSplit(currentTarget.valueAsNumber)}
          />
          <div class="swipe-labels">
            <select
              aria-label="Left side"
              value={compared}
              onChange={({ currentTarget }) => setCompared(currentTarget.value)}
            >
              {choices.map((choice) => (
                <option
                  key={choice.file.id}
                  value={choice.file.id}
                >{`${here.length > 1 ? `${choice.shown.layer.title}, ` : ""}${labelOf(choice.file)}`}</option>
              ))}
            </select>
            <span class="card">{labelOf(file)}</span>
          </div>
        </div>
      )}
      {file && top && (
        <>
          <div class="map-tools">
            <div class="card row">
              <button type="button" class="quiet" aria-pressed={drawing} onClick={draw}>
                <Icon name="area" />
                <span>Draw area</span>
              </button>
              <button
                type="button"
                class="quiet"
                aria-pressed={Boolean(before)}
                disabled={choices.length < 2}
                onClick={compare}
              >
                <Icon name="swipe" />
                <span>Compare</span>
              </button>
              <button type="button" class="quiet" onClick={() => stage.current?.fit()}>
                <Icon name="fit" />
                <span>Fit</span>
              </button>
            </div>
            {drawing && <p class="card hint">Drag a box, or press Enter to take the whole view. Escape cancels.</p>}
            {isLoading && (
              <div class="card hint">
                <Waiting>Drawing…</Waiting>
              </div>
            )}
            {shapes.error && <Notice>{shapes.error}</Notice>}
            {shapes.value
              ?.flatMap(({ warnings = [] }) => warnings)
              .map((warning) => (
                <Notice kind="warning" key={warning}>
                  {warning}
                </Notice>
              ))}
          </div>
          <div class="map-cards">
            <LayersCard session={session} display={display} frame={file.frame} />
            {pin && (
              <PixelCard
                picked={pin}
                layers={here}
                before={before}
                display={display}
                onClose={() => setPicked(undefined)}
              />
            )}
          </div>
          {top.layer.files.length > 1 && <DateSlider files={top.layer.files} file={file} onChange={display.goTo} />}
        </>
      )}
    </section>
  );
}
