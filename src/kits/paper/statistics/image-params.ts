import { boolean, integer } from "../../../toolbox/declare/params.ts";

export const FILE_LIST_ALIASES = ["file_path", "file_paths", "image_path", "image_paths"];

export const uint8 = boolean("Stretch each image to 0..255 first.", { default: false });

export const bandIndex = integer("The band, counted from 0.", { default: 0, min: 0 });

/** For the tools whose originals pool all bands. */
export const addedBandIndex = { ...bandIndex, standardOnly: true };

export const LEFT_OUT = "An image without valid pixels is left out, with a warning.";
