// Only the declarations are on the start-up path.
export const scenes = (): Promise<typeof import("./scenes.ts")> => import("./scenes.ts");
export const objects = (): Promise<typeof import("./objects.ts")> => import("./objects.ts");
export const masks = (): Promise<typeof import("./masks.ts")> => import("./masks.ts");
