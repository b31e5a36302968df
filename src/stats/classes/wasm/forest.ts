// AssemblyScript: a forest's vote. All pixels take one step down a tree together, so no branch depends on a value.
//
// A fork is its limit (f64), its band's offset in a row (i32), and its two children (i32).
// A child is the address of a fork, or for a leaf the complement of its class.
// A row is a pixel's last leaf or its winner (i32), a spare word, its values (f64) and its votes (u16).

/** Once half the trees have voted, pixels whose winner is safe leave after every so many more. */
const RECOUNT = 4;

export function heapBase(): usize {
  return (__heap_base + 63) & ~63;
}

/** `from` has room for a row and a fork of every pixel. */
function descend(open: usize, count: usize, root: i32, from: usize): void {
  for (let at: usize = 0; at < count; at++) {
    const row = load<usize>(open + at * 4);
    store<usize>(from + at * 8, row);
    store<i32>(from + at * 8, root, 4);
    store<i32>(row, root);
  }
  for (let end = root < 0 ? from : from + count * 8; end > from; ) {
    // In a loop of its own, no step waits for the one before to find its place in the list.
    for (let at = from; at < end; at += 8) {
      const row = load<usize>(at);
      const fork = load<usize>(at, 4);
      const child = load<i32>(fork + ((<usize>(load<f64>(row + load<usize>(fork, 8)) > load<f64>(fork))) << 2), 12);
      store<i32>(row, child);
      store<i32>(at, child, 4);
    }
    let kept = from;
    for (let at = from; at < end; at += 8) {
      const step = load<i64>(at);
      store<i64>(kept, step);
      kept += (<usize>(~step >>> 63)) << 3;
    }
    end = kept;
  }
}

/** Notes each open pixel's winner, and keeps those open that the remaining votes could change. */
function recount(open: usize, count: usize, votes: usize, classes: i32, remaining: i32): usize {
  let kept: usize = 0;
  for (let at: usize = 0; at < count; at++) {
    const row = load<usize>(open + at * 4);
    let most = -1;
    let second = 0;
    let winner = 0;
    for (let label = 0; label < classes; label++) {
      const cast = <i32>load<u16>(row + votes + label * 2);
      second = max(second, min(most, cast));
      winner = select(label, winner, cast > most);
      most = max(most, cast);
    }
    store<i32>(row, winner);
    store<usize>(open + kept * 4, row);
    kept += <usize>(most - second <= remaining);
  }
  return kept;
}

/** `votes` is their offset in a row. `lists` has room for 12 bytes a row. Tied votes take the lowest class. */
export function vote(
  roots: usize,
  trees: i32,
  rows: usize,
  rowBytes: usize,
  count: usize,
  votes: usize,
  classes: i32,
  lists: usize,
): void {
  const open = lists + 8 * count;
  for (let at: usize = 0; at < count; at++) store<usize>(open + at * 4, rows + at * rowBytes);
  for (let tree = 0; tree < trees && count > 0; tree++) {
    descend(open, count, load<i32>(roots + tree * 4), lists);
    for (let at: usize = 0; at < count; at++) {
      const row = load<usize>(open + at * 4);
      const cast = row + votes + ~load<i32>(row) * 2;
      store<u16>(cast, load<u16>(cast) + 1);
    }
    const past = tree - (trees >> 1);
    if (tree === trees - 1 || (past >= 0 && past % RECOUNT === 0))
      count = recount(open, count, votes, classes, trees - 1 - tree);
  }
}
