/** An earlier result, such as `$r1` or `$r1.mean`. */
export type Reference = `$${string}`;

/** A name, a pattern, a folder or a reference, or a list of them. */
export type Files = string | readonly string[];

/** Null where it is undefined for the data, as the mean of no pixel is. */
export type Measured = number | null;
