import { useEffect, useState } from "preact/hooks";
import type { RunView } from "../api.ts";
import { type Loaded, request, UNREACHABLE, useConnection } from "./http.ts";

/** A run, kept up to date for as long as it goes on. `version` changes when a finished run is taken up again. */
export function useRun(id: string | undefined, version: number): Loaded<RunView> {
  const [state, setState] = useState<Loaded<RunView> & { id?: string }>({});
  const { returns } = useConnection();
  useEffect(() => {
    if (!id) return;
    const path = `runs/${encodeURIComponent(id)}`;
    const updates = new EventSource(`/api/${path}/updates`);
    updates.onmessage = ({ data }) => {
      const value = JSON.parse(data) as RunView;
      if (value.status !== "running") updates.close();
      setState({ id, value });
    };
    // The stream does not tell why it failed, and reconnects by itself.
    updates.onerror = () =>
      request<RunView>(path).catch(({ message }: Error) => {
        if (updates.readyState !== EventSource.CLOSED && message !== UNREACHABLE) updates.close();
        if (message !== UNREACHABLE)
          setState((old) => (old.id === id ? { ...old, error: message } : { id, error: message }));
      });
    return () => updates.close();
  }, [id, version, returns]);
  return state.id === id ? state : {};
}
