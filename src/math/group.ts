/** In order of first appearance. Node 20 has no `Map.groupBy`. */
export function groupBy<Item>(items: readonly Item[], keyOf: (item: Item) => unknown): Item[][] {
  const groups = new Map<unknown, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return [...groups.values()];
}

/** Numbers the distinct rows of some columns, in order of first appearance. `firsts` has the first row of each. */
export function distinctRows(
  columns: readonly ArrayLike<number>[],
  rows: number,
): { numbers: Uint32Array; firsts: number[] } {
  const numbers = new Uint32Array(rows);
  let firsts = rows > 0 ? [0] : [];
  for (const column of columns) {
    if (firsts.length === rows) break;
    const [codes, pairs] = [new Map<number, number>(), new Map<number, number>()];
    const count = firsts.length;
    firsts = [];
    for (let row = 0; row < rows; row++) {
      const code = codes.get(column[row]) ?? codes.set(column[row], codes.size).size - 1;
      const pair = code * count + numbers[row];
      numbers[row] = pairs.get(pair) ?? pairs.set(pair, firsts.push(row) - 1).size - 1;
    }
  }
  return { numbers, firsts };
}
