import { useEffect, useRef, useState } from "preact/hooks";
import type { Area, Styled } from "../api.ts";
import { query, request, useConnection } from "./http.ts";

const SAVE_MS = 300;

/** Something on the map. */
export interface Entry {
  readonly id: string;
  /** The address of the contents that hold it. */
  readonly from: string;
  readonly opacity: number;
  readonly isHidden?: boolean;
  readonly styled?: Styled;
  /** What its next style is to be chosen for. */
  readonly fit?: { readonly bands?: readonly number[]; readonly onlyShown?: boolean };
}

export type FormValues = Readonly<Record<string, unknown>>;

/** The work on a folder, which the server keeps. A later version must still read every field. */
export interface Saved {
  /** From top to bottom. */
  readonly entries?: readonly Entry[];
  readonly cursor?: { readonly id?: string; readonly date?: string };
  readonly area?: Area;
  readonly draft?: string;
  readonly draftIsQuery?: boolean;
  readonly model?: string;
  /** By tool. */
  readonly forms?: Readonly<Record<string, FormValues>>;
  /** The last run whose area was taken over, and the last answer that was put on the map. */
  readonly opened?: string;
  readonly mapped?: string;
}

export type Save = (change: Partial<Saved> | ((old: Saved) => Partial<Saved>)) => void;

export function useSaved(folder: string, initial: Saved): [Saved, Save] {
  const [saved, setSaved] = useState(initial);
  const [latest, sent] = [useRef(initial), useRef<Saved>(initial)];
  const { returns } = useConnection();
  const flush = (keepalive = false): void => {
    if (sent.current === latest.current) return;
    sent.current = latest.current;
    request(`view${query({ folder })}`, { method: "PUT", body: JSON.stringify(sent.current), keepalive }).catch(() => {
      sent.current = {};
    });
  };
  useEffect(() => {
    const timer = setTimeout(flush, SAVE_MS);
    return () => clearTimeout(timer);
  }, [saved, returns]);
  useEffect(() => {
    const leave = (): void => flush(true);
    addEventListener("pagehide", leave);
    return () => {
      removeEventListener("pagehide", leave);
      flush();
    };
  }, []);
  const save: Save = (change) => {
    latest.current = { ...latest.current, ...(typeof change === "function" ? change(latest.current) : change) };
    setSaved(latest.current);
  };
  return [saved, save];
}
