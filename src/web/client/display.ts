import { useEffect, useState } from "preact/hooks";
import type { Layer, MapFile, Overlay, Styled } from "../api.ts";
import { post, sourceOf } from "./http.ts";
import type { Session } from "./session.ts";

export interface Shown {
  readonly layer: Layer;
  readonly opacity: number;
  readonly styled?: Styled;
  readonly error?: string;
}

/** What is on the map. */
export interface Display {
  /** From top to bottom. The top one sets the map's coordinates and dates. */
  readonly layers: readonly Shown[];
  readonly overlays: readonly Overlay[];
  has(id: string): boolean;
  toggle(item: Layer | Overlay): void;
  raise(shown: Shown): void;
  change(id: string, change: Partial<Shown>): void;
  /** Chooses its colours anew: for all its dates, or for the one shown alone. */
  restyle(layer: Layer, bands?: readonly number[], onlyShown?: boolean): void;
  /** The layer's file of the chosen date, or its last one before that. */
  fileOf(layer: Layer): MapFile;
  goTo(file: MapFile): void;
}

export function useDisplay({ contents, results, run, folder }: Session): Display {
  const [layers, setLayers] = useState<readonly Shown[]>([]);
  const [overlays, setOverlays] = useState<readonly Overlay[]>([]);
  const [cursor, goTo] = useState<Partial<MapFile>>();

  const fileOf = ({ files }: Layer): MapFile =>
    files.find(({ id }) => id === cursor?.id) ??
    files.findLast(({ date }) => date && cursor?.date && date <= cursor.date) ??
    (files[0] as MapFile);
  const change = (id: string, changed: Partial<Shown>): void =>
    setLayers((all) => all.map((shown) => (shown.layer.id === id ? { ...shown, ...changed } : shown)));
  const restyle = (layer: Layer, bands?: readonly number[], onlyShown = false): void => {
    change(layer.id, { styled: undefined, error: undefined });
    post<Styled>("style", {
      files: onlyShown ? [] : layer.files.map(sourceOf),
      shown: sourceOf(fileOf(layer)),
      bands,
    }).then(
      (styled) => change(layer.id, { styled }),
      ({ message }: Error) => change(layer.id, { error: message }),
    );
  };
  const has = (id: string): boolean =>
    layers.some(({ layer }) => layer.id === id) || overlays.some((overlay) => overlay.id === id);

  // The map follows the work: a finished run's last result, or else the folder's first measurement.
  const inputs = contents.value?.layers ?? [];
  const made = run.value?.status === "running" ? undefined : results;
  const featured = made?.layers.at(-1) ?? inputs.find(({ title }) => !/flags|mask/i.test(title)) ?? inputs[0];
  useEffect(() => {
    if (run.value?.status === "running" && layers.length > 0) return;
    setLayers(featured ? [{ layer: featured, opacity: 1 }] : []);
    if (featured) restyle(featured);
    // An answer about one date opens on that date.
    const last = run.value?.turns.at(-1)?.steps.at(-1)?.outcome;
    if (last?.ok && last.label?.date) goTo({ date: last.label.date });
  }, [featured?.id, featured?.files.length]);
  const found = made?.overlays.at(-1);
  useEffect(() => setOverlays(found ? [found] : []), [found?.id, folder]);

  return {
    ...{ layers, overlays, has, change, restyle, fileOf, goTo },
    toggle(item) {
      if (has(item.id)) {
        setLayers(layers.filter(({ layer }) => layer.id !== item.id));
        setOverlays(overlays.filter(({ id }) => id !== item.id));
      } else if ("files" in item) {
        setLayers([{ layer: item, opacity: 1 }, ...layers]);
        restyle(item);
      } else setOverlays([item, ...overlays]);
    },
    raise: (shown) => setLayers([shown, ...layers.filter((other) => other !== shown)]),
  };
}
