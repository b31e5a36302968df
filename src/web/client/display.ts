import { useEffect, useState } from "preact/hooks";
import type { Contents, Layer, MapFile, Overlay, Result, Styled } from "../api.ts";
import { post, query, request, sourceOf, useConnection } from "./http.ts";
import type { Entry } from "./saved.ts";
import type { Session } from "./session.ts";

export type Item = Layer | Overlay;

export interface Shown<T extends Item = Item> extends Entry {
  readonly item: T;
  readonly error?: string;
}

export const isRaster = (shown: Shown): shown is Shown<Layer> => "files" in shown.item;
export const isShapes = (shown: Shown): shown is Shown<Overlay> => !isRaster(shown);
const itemsOf = (contents?: Contents): Item[] => [...(contents?.layers ?? []), ...(contents?.overlays ?? [])];

/** What is on the map. */
export interface Display {
  /** From top to bottom. */
  readonly shown: readonly Shown[];
  has(id: string): boolean;
  /** One of the folder's own. */
  toggle(item: Item): void;
  /** Puts these on top, and leaves the rest as it is. */
  showResult(result: Pick<Result, "run" | "step">): Promise<void>;
  showVariable(name: string): Promise<void>;
  showImage(path: string): Promise<void>;
  remove(id: string): void;
  raise(id: string): void;
  change(id: string, change: Partial<Entry>): void;
  /** The layer's file of the chosen date, or its last one before that. */
  fileOf(layer: Layer): MapFile;
  goTo(file: MapFile): void;
}

export function useDisplay({ contents, folder, open, uploads, saved, save, fail }: Session): Display {
  const [loaded, setLoaded] = useState<Readonly<Record<string, Contents>>>({});
  const [errors, setErrors] = useState<Readonly<Record<string, string | undefined>>>({});
  const [styling] = useState(() => new Set<Entry["fit"] | string>());
  const { returns } = useConnection();
  const { entries = [], cursor } = saved;
  const inFolder = itemsOf(contents.value);
  const shown = entries.flatMap((entry): Shown[] => {
    const item = (entry.from ? itemsOf(loaded[entry.from]) : inFolder).find(({ id }) => id === entry.id);
    return item ? [{ ...entry, item, error: errors[entry.id] }] : [];
  });

  const edit = (change: (old: readonly Entry[]) => readonly Entry[]): void =>
    save((old) => ({ entries: change(old.entries ?? []) }));
  const change = (id: string, changed: Partial<Entry>): void =>
    edit((all) => all.map((entry) => (entry.id === id ? { ...entry, ...changed } : entry)));
  const remove = (id: string): void => edit((all) => all.filter((entry) => entry.id !== id));
  const goTo = ({ id, date }: MapFile): void => save((old) => ({ cursor: { id, date: date ?? old.cursor?.date } }));
  const put = ({ id }: Pick<Item, "id">, from?: string): void =>
    edit((all) => {
      const { opacity = 1, ...old } = all.find((entry) => entry.id === id) ?? {};
      const entry = { from: "", ...old, ...(from !== undefined && { from }), id, opacity, isHidden: false };
      return [entry, ...all.filter((other) => other.id !== id)];
    });
  const load = async (from: string): Promise<Contents> => {
    const found = await request<Contents>(from);
    setLoaded((old) => ({ ...old, [from]: found }));
    return found;
  };
  const showFrom = async (from: string, choose = (items: Item[]): Item[] => items): Promise<Item[]> => {
    const items = choose(itemsOf(await load(from)));
    for (const item of items) {
      if (inFolder.some(({ id }) => id === item.id)) put(item, "");
      else put(item, from);
      const about = "files" in item && item.files.find(({ id }) => id === item.about);
      if (about) goTo(about);
    }
    return items;
  };
  const showAll = (from: string, choose?: (items: Item[]) => Item[]): Promise<void> =>
    showFrom(from, choose).then(({ length }) => {
      if (length === 0) fail(new Error("That has nothing to show on a map."));
    }, fail);
  const fileOf = ({ files }: Layer): MapFile =>
    files.find(({ id }) => id === cursor?.id) ??
    files.findLast(({ date }) => date && cursor?.date && date <= cursor.date) ??
    (files[0] as MapFile);

  // What cannot be loaded, such as the result of a deleted run, stays off the map.
  useEffect(() => {
    for (const from of new Set(entries.map((entry) => entry.from))) if (from) load(from).catch(() => {});
  }, [returns, contents.value]);

  // A folder opens on its colour image, or else on its first measurement.
  const inputs = contents.value?.layers ?? [];
  useEffect(() => {
    const first = inputs.find(({ title }) => !/flags|mask/i.test(title)) ?? inputs[0];
    if (first && !saved.entries) put(first, "");
  }, [contents.value]);

  const added = uploads.receipt?.added ?? [];
  const newShapes = contents.value?.overlays.filter(({ title }) => added.includes(title)) ?? [];
  useEffect(() => {
    for (const overlay of newShapes) put(overlay, "");
  }, [String(newShapes.map(({ id }) => id))]);

  // A finished answer adds the last thing that it made or measured.
  const run = open.value;
  const isMappable = run?.folder === folder && run.status !== "running" && !run.isReplay && contents.value;
  const answer = isMappable ? `${run.id} ${run.turns.length}` : undefined;
  useEffect(() => {
    if (!run || !answer || answer === saved.mapped) return;
    const asked = run.turns.at(-1)?.steps.map(({ id }) => id) ?? [];
    const ofLastStep = (items: Item[]): Item[] => {
      const last = asked.findLast((id) => items.some(({ step }) => step === id));
      return items.filter(({ step }) => step === last);
    };
    showFrom(`runs/${run.id}/contents`, ofLastStep).then(() => save({ mapped: answer }), fail);
  }, [answer, returns]);

  const unstyled = shown.filter(isRaster).filter(({ styled, fit }) => !styled || fit);
  useEffect(() => {
    for (const { id, item, fit } of unstyled.filter((each) => !styling.has(each.fit ?? each.id))) {
      const { bands = Object.values(item.composites ?? {})[0], onlyShown } = fit ?? {};
      const files = onlyShown ? [] : item.files.map(sourceOf);
      const settle = (styled?: Styled, error?: string): void => {
        styling.delete(fit ?? id);
        setErrors((old) => ({ ...old, [id]: error }));
        // A later wish, or a style set by hand meanwhile, wins.
        const isWanted = (entry: Entry): boolean => entry.id === id && entry.fit === fit;
        if (styled) edit((all) => all.map((entry) => (isWanted(entry) ? { ...entry, styled, fit: undefined } : entry)));
      };
      styling.add(fit ?? id);
      post<Styled>("style", { files, shown: sourceOf(fileOf(item)), bands }).then(settle, ({ message }: Error) =>
        settle(undefined, message),
      );
    }
  }, [JSON.stringify(unstyled.map(({ id, fit }) => [id, fit])), returns]);

  const has = (id: string): boolean => shown.some((each) => each.id === id);
  return {
    ...{ shown, has, change, remove, fileOf, goTo },
    toggle: (item) => (has(item.id) ? remove(item.id) : put(item, "")),
    raise: (id) => put({ id }),
    showResult: ({ run: id, step }) =>
      showAll(`runs/${id}/contents`, (items) => items.filter((item) => item.step === step)),
    showVariable: (name) => showAll(`variable${query({ folder, name })}`),
    showImage: (path) => showAll(`image${query({ path })}`),
  };
}
