import { useEffect, useState } from "preact/hooks";

export const TABS = ["Ask", "Data", "Tools", "Runs"] as const;
export type Tab = (typeof TABS)[number];

/** Where the user is. It stands in the page's address, so Back and a reload work. */
export interface Address {
  readonly folder: string;
  readonly tab: Tab;
  readonly run?: string;
  readonly tool?: string;
}

export type Go = (change: Partial<Address>, how?: "pushState" | "replaceState") => void;

function read(usualFolder: string): Address {
  const { folder = usualFolder, tab, run, tool } = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  return { folder, tab: TABS.find((name) => name === tab) ?? "Ask", run, tool };
}

const spelled = (address: Address): string =>
  `#${new URLSearchParams(Object.entries(address).filter(([, value]) => value !== undefined))}`;

export function useAddress(usualFolder: string): [Address, Go] {
  const [address, setAddress] = useState(() => read(usualFolder));
  const go: Go = (change, how = "pushState") => {
    const next = { ...read(usualFolder), ...change };
    if (spelled(next) !== location.hash) history[how](null, "", spelled(next));
    setAddress(next);
  };
  useEffect(() => {
    const follow = (): void => go({}, "replaceState");
    follow();
    addEventListener("popstate", follow);
    return () => removeEventListener("popstate", follow);
  }, []);
  return [address, go];
}
