// Finds the columns of one file that hold each field.
import { InputError, quoteSome, type Notice } from "../notices.ts";
import { foldName } from "./cells.ts";
import type { Table, TableColumn } from "./formats/table.ts";
import type { Field, Fields } from "./kind.ts";
import type { FromFileName } from "./read-options.ts";

/** What the user said of each field. */
export type Mapping = Record<string, string | string[] | FromFileName | null | undefined>;

export interface Schema {
  fields: Fields;
  mapping: Mapping;
  /** The option that maps a field, for messages. */
  optionOf: (field: string) => string;
}

export interface MappedTable {
  table: Table;
  /** Only the fields that were found. */
  found: Map<string, TableColumn[]>;
  /** They count only if some row of the file is kept. */
  problems: InputError[];
  warnings: Notice[];
}

function namesIn(given: Mapping[string]): string[] {
  return typeof given === "string" || Array.isArray(given) ? [given].flat() : [];
}

/** Tells a header from a title above it. */
export function headerTest({ fields, mapping }: Schema): (text: string) => boolean {
  const names = Object.entries(fields).flatMap(([name, { synonyms, guesses = [] }]) => [name, ...synonyms, ...guesses]);
  const known = new Set([...names, ...Object.values(mapping).flatMap(namesIn)].map(foldName));
  return (text) => known.has(foldName(text));
}

function headersOf(columns: readonly TableColumn[]): string[] {
  return columns.map((column) => column.name).filter((name) => name !== "");
}

function calledAny(columns: readonly TableColumn[], names: readonly string[]): TableColumn[] {
  const folded = new Set(names.map(foldName));
  return columns.filter((column) => column.name !== "" && folded.has(foldName(column.name)));
}

export function columnsCalled({ columns }: Table, name: string): TableColumn[] {
  const exact = columns.filter((column) => column.name === name);
  return exact.length > 0 ? exact : calledAny(columns, [name]);
}

function sameCells(first: TableColumn, second: TableColumn): boolean {
  return first.codes.every((code, row) => first.levels[code] === second.levels[second.codes[row]]);
}

function idInFileName({ file }: Table, { after, before }: FromFileName): string | undefined {
  let id = file.replace(/^.*[/\\]/s, "").replace(/\.[a-z][a-z\d]*$/i, "");
  if (after !== undefined) {
    if (!id.includes(after)) return undefined;
    id = id.slice(id.indexOf(after) + after.length);
  }
  if (before !== undefined) {
    if (!id.includes(before)) return undefined;
    id = id.slice(0, id.indexOf(before));
  }
  return id.trim() === "" ? undefined : id;
}

class TableMapper implements MappedTable {
  readonly table: Table;
  readonly found = new Map<string, TableColumn[]>();
  readonly problems: InputError[] = [];
  readonly warnings: Notice[] = [];
  readonly #schema: Schema;

  constructor(table: Table, schema: Schema) {
    this.table = table;
    this.#schema = schema;
  }

  #option(field: string): string {
    return `the option \`${this.#schema.optionOf(field)}\``;
  }

  #free(): TableColumn[] {
    const taken = new Set([...this.found.values()].flat());
    return this.table.columns.filter((column) => !taken.has(column));
  }

  #lacks(what: string, remedy: string): void {
    const headers = headersOf(this.table.columns);
    const hint = headers.length === 1 ? "If that is several names, give the option `delimiter`." : remedy;
    const message = `${this.table.file} has no column ${what}. Its columns are ${quoteSome(headers, 80)}. ${hint}`;
    this.problems.push(new InputError("missing_column", message));
  }

  /** Candidates that agree in every cell leave nothing to ask. */
  #take(field: string, candidates: TableColumn[]): void {
    const [first, ...others] = candidates;
    this.found.set(field, [...(this.found.get(field) ?? []), first]);
    if (others.every((other) => sameCells(first, other))) return;
    const headers = headersOf(candidates);
    const repeated = new Set(headers).size === 1;
    const remedy = repeated ? "Rename or remove all but one." : `Name the right one in ${this.#option(field)}.`;
    const message = `${this.table.file}: the columns ${quoteSome(headers)} could each be "${field}". ${remedy}`;
    this.problems.push(new InputError(repeated ? "repeated_column" : "ambiguous_column", message));
  }

  fromFileName(field: string, rule: FromFileName): void {
    const id = idInFileName(this.table, rule);
    const codes = new Uint32Array(this.table.positions.length);
    this.found.set(field, [{ name: "(file name)", levels: [id ?? ""], codes }]);
    if (id !== undefined) return;
    const message = `${this.table.file}: the name holds no ID by the rule ${JSON.stringify(rule)}. Rename the file, or change ${this.#option(field)}.`;
    this.problems.push(new InputError("no_id_in_file_name", message));
  }

  byMapping(field: string, name: string): void {
    const candidates = columnsCalled(this.table, name);
    const [rival] = [...this.found].find(([, columns]) => columns.includes(candidates[0])) ?? [];
    if (rival !== undefined) {
      const message = `The column ${quoteSome([name])} is mapped twice, to "${rival}" and to "${field}". Map it once.`;
      throw new InputError("invalid_mapping", message);
    }
    if (candidates.length > 0) this.#take(field, candidates);
    else this.#lacks(quoteSome([name]), `Correct ${this.#option(field)}.`);
  }

  byUsualNames(field: string, { presence, synonyms, guesses = [] }: Field): void {
    const usual = calledAny(this.#free(), [field, ...synonyms]);
    const candidates = usual.length > 0 ? usual : calledAny(this.#free(), guesses);
    const [mapped] = namesIn(this.#schema.mapping[field]);
    if (candidates.length === 0) {
      if (presence !== "required") return;
      const fileName = field === "participant" && this.#schema.optionOf(field).startsWith("columns.");
      this.#lacks(
        quoteSome([mapped ?? field]),
        `Name the one that holds the ${field} in ${this.#option(field)}` +
          (fileName ? `, or set it to {"fromFileName": true} if each file is named after its participant.` : "."),
      );
      return;
    }
    this.#take(field, candidates);
    if (usual.length > 0 && mapped === undefined) return;
    const where = mapped === undefined ? "" : ` in files without ${quoteSome([mapped])}`;
    this.warnings.push({
      code: "guessed_column",
      message: `The column ${quoteSome([candidates[0].name])} was read as "${field}"${where}. Confirm or change that with ${this.#option(field)}.`,
    });
  }

  /** An optional column under another name would change the fit without any error. */
  warnOfUnused(field: string, hints: readonly string[]): void {
    const alike = headersOf(this.#free()).filter((name) => hints.some((hint) => foldName(name).includes(hint)));
    if (alike.length === 0) return;
    this.warnings.push({
      code: "unused_column",
      message: `No column was read as "${field}". If it is among ${quoteSome(alike)}, name it in ${this.#option(field)}; if there is none, set that to null.`,
    });
  }
}

/** Files may differ: one that lacks a mapped column, which others have, is searched for the field's usual names. */
export function mapTables(tables: readonly Table[], schema: Schema): MappedTable[] {
  const fields = Object.entries(schema.fields);
  const inSomeFile = new Set(
    Object.values(schema.mapping)
      .flatMap(namesIn)
      .filter((name) => tables.some((table) => columnsCalled(table, name).length > 0)),
  );
  return tables.map((table) => {
    const mapper = new TableMapper(table, schema);
    const unmapped = fields.filter(([field]) => {
      const given = schema.mapping[field];
      if (given === undefined || given === null) return given === undefined;
      const names = namesIn(given);
      if (names.length === 1 && inSomeFile.has(names[0]) && columnsCalled(table, names[0]).length === 0) return true;
      if (names.length === 0) mapper.fromFileName(field, given as FromFileName);
      for (const name of names) mapper.byMapping(field, name);
      return false;
    });
    for (const [name, field] of unmapped) mapper.byUsualNames(name, field);
    for (const [name, { hints = [] }] of unmapped) if (!mapper.found.has(name)) mapper.warnOfUnused(name, hints);
    return mapper;
  });
}

/** Raises what is wrong with the files whose rows are kept. */
export function checkMapping(tables: readonly MappedTable[], schema: Schema, warnings: Notice[]): void {
  const problem = tables.find(({ problems }) => problems.length > 0)?.problems[0];
  if (problem) throw problem;
  for (const [field, { presence }] of Object.entries(schema.fields)) {
    const having = tables.find(({ found }) => found.has(field))?.table.file;
    const lacking = tables.find(({ found }) => !found.has(field))?.table.file;
    if (having === undefined || lacking === undefined) continue;
    const uneven = `${lacking} has no column "${field}", but ${having} does.`;
    if (presence !== "optional") throw new InputError("missing_column", `${uneven} Give it in every file or in none.`);
    warnings.push({ code: "column_in_some_files", message: `${uneven} It was read as empty where it is absent.` });
  }
  const notices = tables.flatMap((table) => table.warnings);
  warnings.push(...[...new Map(notices.map((notice) => [notice.message, notice])).values()].slice(0, 20));
}
