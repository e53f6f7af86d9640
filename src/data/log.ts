import { InputError, quoteSome } from "../notices.ts";
import type { NamedTable } from "./column-names.ts";
import type { Column } from "./dataset.ts";
import { Dictionary } from "./formats/table.ts";
import { checkShape } from "./limits.ts";

/** The rows of all files, in input order. Levels are trimmed, all used, and in order of first appearance. */
export class Log {
  readonly rows: number;
  readonly columns: Column[];
  readonly #tables: readonly NamedTable[];

  /** Takes over the tables' arrays. */
  constructor(tables: readonly NamedTable[]) {
    this.#tables = tables;
    this.rows = tables.reduce((sum, table) => sum + table.positions.length, 0);
    const names = new Set(tables.flatMap((table) => [...table.named.keys()]));
    checkShape(this.rows, names.size, "The dataset");
    this.columns = [...names].map((name) => this.#join(name));
  }

  #join(name: string): Column {
    const dictionary = new Dictionary();
    const only = this.#tables.length === 1 ? this.#tables[0].named.get(name) : undefined;
    const codes = only?.codes ?? new Uint32Array(this.rows);
    let start = 0;
    for (const table of this.#tables) {
      const column = table.named.get(name);
      const rows = table.positions.length;
      if (column) {
        const recoded = new Int32Array(column.levels.length).fill(-1);
        for (let row = 0; row < rows; row++) {
          const code = column.codes[row];
          if (recoded[code] === -1) recoded[code] = dictionary.codeOf(column.levels[code].trim());
          codes[start + row] = recoded[code];
        }
      } else {
        codes.fill(dictionary.codeOf(""), start, start + rows);
      }
      start += rows;
    }
    return { name, levels: dictionary.levels, codes };
  }

  find(name: string): Column | undefined {
    return this.columns.find((column) => column.name === name);
  }

  /** The column, or an empty one where the log has none. */
  column(name: string): Column {
    return this.find(name) ?? { name, levels: [""], codes: new Uint32Array(this.rows) };
  }

  #source(row: number): { table: NamedTable; position: number } {
    let index = 0;
    while (row >= this.#tables[index].positions.length) row -= this.#tables[index++].positions.length;
    return { table: this.#tables[index], position: this.#tables[index].positions[row] };
  }

  sameFile(first: number, second: number): boolean {
    return this.#source(first).table === this.#source(second).table;
  }

  /** Such as `log.csv, line 12`. */
  place(row: number): string {
    const { table, position } = this.#source(row);
    return `${table.file}, ${table.unit} ${position}`;
  }

  cellError(code: string, column: Column, row: number, problem: string): InputError {
    const header = this.#source(row).table.named.get(column.name)?.name ?? column.name;
    return new InputError(code, `${this.place(row)}, column ${quoteSome([header])}: ${problem}`);
  }

  /** Reads each distinct cell once. Where `read` gives undefined, the first such cell is reported with `remedy`. */
  readLevels(column: Column, read: (cell: string) => number | undefined, remedy: string): Float64Array {
    return Float64Array.from(column.levels, (cell, code) => {
      const value = read(cell);
      if (value !== undefined) return value;
      const problem = cell === "" ? "the cell is empty." : `cannot read ${quoteSome([cell])}.`;
      throw this.cellError("invalid_cell", column, column.codes.indexOf(code), `${problem} ${remedy}`);
    });
  }
}
