export { openToolbox } from "./kits/open.ts";
