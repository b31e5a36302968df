import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Layer, MapFile, Overlay, Shapes } from "../api.ts";
import { type Display, isRaster, isShapes, type Shown } from "./display.ts";
import { naming, query, request, send, useConnection, useLoaded } from "./http.ts";
import { LayersCard } from "./layers-card.tsx";
import { type Choice, DateSlider, Swipe } from "./map-controls.tsx";
import { MapTools } from "./map-tools.tsx";
import { Empty, Notice, Waiting } from "./parts.tsx";
import { type Picked, PixelCard } from "./pixel-card.tsx";
import { cornersOf, meets, type Place } from "./projections.ts";
import type { Session } from "./session.ts";
import { type Drawn, Stage, type StageEvents } from "./stage.ts";

function shapesPath({ source }: Overlay, on: MapFile): string {
  return "path" in source
    ? `shapes${query({ path: source.path, ...naming("on", on) })}`
    : `runs/${source.run}/${source.kind}/${source.step}${query(naming("on", on))}`;
}

/** The shapes of each path, for as long as it is wanted. One that fails holds the reason as a warning. */
function useShapes(paths: readonly string[], version: unknown): ReadonlyMap<string, Shapes> {
  const [loaded, setLoaded] = useState<ReadonlyMap<string, Shapes>>(new Map());
  const asked = useRef({ version, paths: [] as readonly string[] });
  useEffect(() => {
    const fresh = paths.filter((path) => version !== asked.current.version || !asked.current.paths.includes(path));
    asked.current = { version, paths };
    const isWanted = ([path]: readonly [string, Shapes]): boolean => asked.current.paths.includes(path);
    for (const path of fresh)
      request<Shapes>(path)
        .catch(({ message }: Error): Shapes => ({ type: "FeatureCollection", features: [], warnings: [message] }))
        .then((shapes) => setLoaded((old) => new Map([...old, [path, shapes] as const].filter(isWanted))));
  }, [paths.join(), version]);
  return loaded;
}

const identities = new WeakMap<object, number>();
let identified = 0;

function identityOf(shapes: Shapes): number {
  if (!identities.has(shapes)) identities.set(shapes, ++identified);
  return identities.get(shapes) as number;
}

/** A file's outlines would hide its coloured zones, so they give way to any that lie above them. */
function visibleOf(all: readonly Shown[]): Shown[] {
  const wanted = all.filter(({ isHidden }) => !isHidden);
  const zonesOf = (shown: Shown, isOutline: boolean): string | undefined =>
    isShapes(shown) && shown.item.isOutline === isOutline ? shown.item.zones?.path : undefined;
  return wanted.filter((shown, at) => {
    const path = zonesOf(shown, true);
    return !path || !wanted.slice(0, at).some((above) => zonesOf(above, false) === path);
  });
}

export function MapPane({ session, display }: { session: Session; display: Display }): VNode {
  const [target, stage, events] = [useRef<HTMLDivElement>(null), useRef<Stage>(null), useRef<StageEvents>(null)];
  const [busy, setBusy] = useState<boolean>();
  const [picked, setPicked] = useState<Picked>();
  const [compared, setCompared] = useState<string>();
  const [split, setSplit] = useState(50);
  const [box, setBox] = useState<string>();
  const { returns } = useConnection();
  const { pen, sketches, outline, contents } = session;

  const visible = visibleOf(display.shown);
  const [top] = [...visible, ...display.shown].filter(isRaster);
  // Shapes alone still need a frame, which the folder's first raster lends.
  const leading = top?.item ?? (display.shown.length > 0 ? contents.value?.layers[0] : undefined);
  const file = leading && display.fileOf(leading);
  const frame = file?.frame;
  const rasters = visible.filter(isRaster).filter(({ item }) => frame && meets(display.fileOf(item).frame, frame));
  const choices: Choice[] = rasters.flatMap((shown) => shown.item.files.map((each) => ({ shown, file: each })));
  const before = choices.find((choice) => choice.file.id === compared);
  const dated = rasters.find(({ item }) => item.files.length > 1)?.item;

  // Shapes are placed on a file that stays when the date or the top layer changes.
  const files = [...(contents.value?.layers ?? []).flatMap((layer) => layer.files), ...(leading?.files ?? [])];
  const anchor = files.find((each) => each.frame.id === frame?.id && each.frame.middle === frame.middle);
  const pathOf = ({ item }: Shown<Overlay>): string => (anchor ? shapesPath(item, anchor) : "");
  const loaded = useShapes(anchor ? visible.filter(isShapes).map(pathOf) : [], contents.value);
  const shapesOf = (shown: Shown): Shapes | undefined => (isShapes(shown) ? loaded.get(pathOf(shown)) : undefined);

  const rasterDrawn = ({ id, styled, opacity }: Shown<Layer>, own: MapFile, side: "before" | "after"): Drawn[] => {
    const key = JSON.stringify([id, own.id, own.stamp, styled?.style, side, frame?.id, frame?.middle, returns]);
    return styled ? [{ key, id, opacity, file: own, style: styled.style, side }] : [];
  };
  const drawn = [
    ...(before ? rasterDrawn(before.shown, before.file, "before") : []),
    ...visible.flatMap((shown): Drawn[] => {
      const shapes = shapesOf(shown);
      if (shapes) return [{ key: String(identityOf(shapes)), id: shown.id, opacity: shown.opacity, shapes }];
      return isRaster(shown) && rasters.includes(shown) ? rasterDrawn(shown, display.fileOf(shown.item), "after") : [];
    }),
  ];
  const pin = picked && frame && meets(picked.frame, frame) ? picked : undefined;
  const isLoading =
    Boolean(busy) ||
    rasters.some(({ styled, fit, error }) => (!styled || fit) && !error) ||
    (anchor !== undefined && visible.filter(isShapes).some((shown) => !shapesOf(shown)));
  // The coastlines wait for the first image, which they would hold up.
  const [wantsLand, setWantsLand] = useState(false);
  const land = useLoaded(wantsLand && box ? `world${query({ box })}` : undefined, request<Place[][]>);

  events.current = {
    onPick: (place, shape) => frame && setPicked({ frame, place, shape }),
    onDrawn: (places) => frame && pen?.take(places, frame),
    onBusy(now) {
      setBusy(now);
      if (!now && drawn.length > 0) setWantsLand(true);
    },
    onMove: () => setBox(stage.current?.surroundings()?.join()),
    onTileError: (url) => send(url.replace("/api/", "")).catch((error: Error) => error.cause && session.fail(error)),
  };
  useLayoutEffect(() => {
    stage.current = new Stage(target.current as HTMLElement, () => events.current as StageEvents);
    return () => stage.current?.dispose();
  }, []);
  useLayoutEffect(() => stage.current?.follow(file), [file?.id, file?.stamp]);
  useLayoutEffect(() => {
    stage.current?.show(drawn);
    stage.current?.setPen(pen?.draws);
  });
  const place = [frame?.id, frame?.middle];
  const { area } = session.saved;
  useEffect(() => {
    if (area && "frame" in area && area.frame === frame?.id) stage.current?.showArea([cornersOf(area.extent)], frame);
    else stage.current?.showArea((outline.value?.edges ?? []) as Place[][]);
  }, [outline.value, ...place]);
  useEffect(() => land.value && stage.current?.showLand(land.value), [land.value]);
  useEffect(() => stage.current?.showLand(land.value ?? []), place);
  useEffect(
    () => stage.current?.showMarks([...sketches, ...(pin ? [{ frame: pin.frame, places: [pin.place] }] : [])]),
    [sketches, pin, ...place],
  );
  useEffect(() => {
    if (pen) target.current?.focus({ preventScroll: true });
  }, [pen?.id]);

  const onKeyDown = ({ key, target: focused }: KeyboardEvent): void => {
    if (key === "Escape") (pen ? session.setPen : setPicked)(undefined);
    if (key === "Enter" && focused === target.current) stage.current?.enter();
  };
  const compare = (): void => {
    const own = top?.item.files ?? [];
    const earlier = own.length > 1 ? own[0] : choices[1]?.file;
    if (!before && earlier === file) display.goTo(own.at(-1) as MapFile);
    setSplit(Math.round(200 * (stage.current?.middleOfImage() ?? 0.5)) / 2);
    setCompared(before ? undefined : earlier?.id);
  };

  return (
    <section
      class={`map-pane${file ? "" : " is-empty"}${before ? " swiping" : ""}${pen ? " is-drawing" : ""}`}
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
      {before && file && <Swipe {...{ choices, before, file, split }} onSplit={setSplit} onChoose={setCompared} />}
      {file && (
        <>
          <div class="map-tools">
            <MapTools
              {...{ session, display }}
              frame={file.frame}
              layers={visible.filter((shown) => isShapes(shown) || rasters.includes(shown as Shown<Layer>))}
              isComparing={Boolean(before)}
              onCompare={choices.length > 1 ? compare : undefined}
              onFit={() => stage.current?.fit()}
            />
            {isLoading && (
              <div class="card hint">
                <Waiting>Drawing…</Waiting>
              </div>
            )}
            {visible
              .flatMap((shown) => shapesOf(shown)?.warnings ?? [])
              .map((warning) => (
                <Notice kind="warning" key={warning}>
                  {warning}
                </Notice>
              ))}
          </div>
          <div class="map-cards">
            <LayersCard {...{ session, display, shapesOf }} frame={file.frame} />
            {pin && (
              <PixelCard
                {...{ session, display, before }}
                picked={pin}
                layers={rasters}
                onClose={() => setPicked(undefined)}
              />
            )}
          </div>
          {dated && <DateSlider files={dated.files} file={display.fileOf(dated)} onChange={display.goTo} />}
        </>
      )}
    </section>
  );
}
