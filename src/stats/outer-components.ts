/** A connected region, as far as the rows so far show it. */
interface Region {
  parent?: Region;
  /** The last row that it reached. */
  row: number;
  /** For background: the finished objects that it directly surrounds. */
  objects: number;
}

function root(region: Region): Region {
  let top = region;
  for (; top.parent; top = top.parent) top.parent = top.parent.parent ?? top.parent;
  return top;
}

/**
 * Counts the 8-connected objects of a mask that lie in no hole of another, holding one row at a time.
 * A finished object is credited to the background under it, and only the background that reaches the border counts.
 */
export class OuterComponents {
  /** Runs alternate, starting and ending with the background beyond the border. Run i spans bounds i to i + 1. */
  private bounds = [Number.NEGATIVE_INFINITY, Number.POSITIVE_INFINITY];
  private regions: Region[] = [{ row: 0, objects: 0 }];
  private row = 0;

  /** `edges` are the columns at which the next row turns to foreground and back. */
  addRow(edges: Iterable<number>): void {
    const [above, row] = [this.bounds, ++this.row];
    const bounds = [Number.NEGATIVE_INFINITY, ...edges, Number.POSITIVE_INFINITY];
    const regions = bounds.slice(1).map((): Region => ({ row, objects: 0 }));
    let first = 0;
    for (const [run, region] of regions.entries()) {
      const [start, end, diagonal] = [bounds[run] as number, bounds[run + 1] as number, run % 2];
      while ((above[first + 1] as number) < start) first++;
      for (let other = first + ((first + run) % 2); (above[other] ?? end + 1) < end + diagonal; other += 2) {
        const joined = this.regions[other];
        if (!joined || (above[other + 1] as number) + diagonal <= start) continue;
        const old = root(joined);
        if (old === region) continue;
        region.objects += old.objects;
        old.parent = region;
      }
    }
    for (let run = 1, under = 0; run < this.regions.length; run += 2) {
      const object = root(this.regions[run] as Region);
      if (object.row === row) continue;
      object.row = row;
      while ((bounds[under + 1] as number) <= (above[run] as number)) under++;
      root(regions[under] as Region).objects++;
    }
    [this.bounds, this.regions] = [bounds, regions];
  }

  finish(): number {
    this.addRow([]);
    return root(this.regions[0] as Region).objects;
  }
}
