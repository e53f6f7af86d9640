// What we export, read again.
import fc from "fast-check";
import Papa from "papaparse";
import { expect, test } from "vitest";
import { datasetFrame } from "../../src/data/dataset-frame.ts";
import { readDataset } from "../../src/reading/read-dataset.ts";
import { csvChunks } from "../../src/report/csv.ts";
import { cellsOf, file } from "../reading/support.ts";

async function exported(frame) {
  let text = "";
  for await (const chunk of csvChunks(frame)) text += chunk;
  return text;
}

const known = ["+1", "=x", "-a", "@b", "'+1", "'=x", "''=x", "+1 (b)", "\t=x", "'\tx", "a\tb", "a\rb", '=a,"b"', "'"];
const text = fc.oneof(
  fc.constantFrom(...known),
  fc.string({ unit: fc.constantFrom(..."''=+-@\t\r\n \",;1x".split("")), minLength: 1, maxLength: 5 }),
);
const texts = (count) =>
  fc.uniqueArray(
    text.filter((each) => each.trim() !== ""),
    { minLength: count, maxLength: count, selector: (each) => each.trim() },
  );

test.each(["bandit", "trials", "table"] as const)("any text in a dataset of the kind %s comes back", async (kind) => {
  const comesBack = fc.asyncProperty(texts(3), texts(3), texts(2), async (people, levels, names) => {
    const rows = people.flatMap((participant, at) =>
      ["=left", "@right"].map((choice) => ({
        participant,
        choice,
        reward: -at,
        [names[0]]: levels[at],
        [names[1]]: 1,
      })),
    );
    const first = await readDataset([file(JSON.stringify(rows), "log.json")], { kind });
    const csv = await exported(datasetFrame(first));
    const second = await readDataset([file(csv)], { kind });
    expect(second.participants).toEqual(people.map((each) => each.trim()));
    for (const { name } of first.columns) expect(cellsOf(second, name), name).toEqual(cellsOf(first, name));
    const live = Papa.parse<string[]>(csv, { delimiter: ",", newline: "\n" })
      .data.flat()
      .filter((cell) => /^[=+\-@\t\r]/.test(cell) && Number.isNaN(Number(cell)));
    expect(live).toEqual([]);
  });
  await fc.assert(comesBack, { seed: 18, numRuns: 150 });
});

test.each([
  ["pandas", "participant,y\n'=x,1\n\"'-a, b\",2\n"],
  ["R", '"participant","y"\n"\'=x",1\n"\'-a, b",2\n'],
  ["a spreadsheet", 'participant,y\r\n"\'=x",1\r\n"\'-a, b",2\r\n'],
  ["a European spreadsheet", 'participant;y\n"\'=x";1\n"\'-a, b";2\n'],
])("in a file from %s, a leading quote stays", async (_, csv) => {
  expect((await readDataset([file(csv)], { kind: "table" })).participants).toEqual(["'=x", "'-a, b"]);
});
