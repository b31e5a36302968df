import { zipSync } from "fflate";

/** A zip of files by their names: deflated, or stored with level 0. */
export const zipOf = (files, level = 6) => Buffer.from(zipSync(files, { level }));

/** A tar of files by their names. A text in place of the bytes is the target of a link. */
export function tarOf(files) {
  const blocks = Object.entries(files).flatMap(([name, content]) => {
    const [header, isLink] = [Buffer.alloc(512), typeof content === "string"];
    const bytes = isLink ? Buffer.of() : content;
    header.write(name, 0, 100);
    header.write(bytes.length.toString(8).padStart(11, "0"), 124);
    header.write(`        ${isLink ? `2${content}` : "0"}`, 148);
    header.write(
      `${header
        .reduce((sum, byte) => sum + byte, 0)
        .toString(8)
        .padStart(6, "0")}\0`,
      148,
    );
    return [header, bytes, Buffer.alloc(-bytes.length & 511)];
  });
  return Buffer.concat([...blocks, Buffer.alloc(1024)]);
}
