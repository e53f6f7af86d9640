import fc from "fast-check";
import Papa from "papaparse";
import { describe, expect, test } from "vitest";
import { datasetDescriptionSchema, describeDataset } from "../../src/data/describe.ts";
import { limits } from "../../src/data/limits.ts";
import { InputError } from "../../src/notices.ts";
import { datasetFromRows, readDataset } from "../../src/reading/read-dataset.ts";
import { file, refusal, trialsOf } from "./support.ts";

const read = (text: string, name?: string) => readDataset([file(text, name)], {});
const SHORT = "participant,choice,reward\n";
const FULL = "participant,block,trial,choice,reward,advice\n";

describe("a log", () => {
  const log = `participant,group,block,trial,choice,reward,advice,forced
007,a,2,1,1,5,,0
7,b,1,1,2,-1.5,3,TRUE
007,a,1,10,3,30,1,
007,a,1,9,NA,,2,0
007,a,1,8,2,20,NA,1
`;

  test("is ordered by participant, block and trial number, with its columns alongside", async () => {
    const dataset = await read(log);
    expect(dataset.participants).toEqual(["007", "7"]);
    expect([...dataset.participantStart]).toEqual([0, 4, 5]);
    expect([...dataset.inputRow]).toEqual([4, 3, 2, 0, 1]);
    expect([...dataset.startsBlock]).toEqual([1, 0, 0, 1, 1]);
    expect([...dataset.choice]).toEqual([1, -1, 2, 0, 1]);
    expect([...dataset.reward]).toEqual([20, NaN, 30, 5, -1.5]);
    expect([...dataset.advice]).toEqual([-1, 1, 0, -1, 2]);
    expect([...dataset.forced]).toEqual([1, 0, 0, 0, 1]);
    const group = dataset.columns[1];
    expect([...group.codes].map((code) => group.levels[code])).toEqual(["a", "a", "a", "a", "b"]);
  });

  test("is described by its counts", async () => {
    expect(datasetDescriptionSchema.parse(describeDataset(await read(log)))).toEqual({
      kind: "bandit",
      participants: 2,
      trials: 5,
      missed: 1,
      forced: 2,
      blocks: 3,
      arms: ["1", "2", "3"],
      columns: ["participant", "group", "block", "trial", "choice", "reward", "advice", "forced"],
      rewardRange: { min: -1.5, max: 30 },
      mapping: Object.fromEntries(
        ["participant", "block", "trial", "choice", "reward", "advice", "forced"].map((name) => [name, [name]]),
      ),
      participantColumns: [],
      rows: 5,
      dropped: [],
      files: [{ name: "log.csv", delimiter: ",", rows: 5, trials: 5 }],
      warnings: [],
    });
  });

  test.each<[string, (text: string) => string]>([
    ["a byte-order mark", (text) => `\uFEFF${text}`],
    ["CRLF", (text) => text.replaceAll("\n", "\r\n")],
    ["CR", (text) => text.replaceAll("\n", "\r")],
    ["mixed line ends", (text) => text.replace("\n", "\r\n")],
    ["no last line end", (text) => text.trimEnd()],
    ["empty rows", (text) => `\n${text.replaceAll("\n", "\n\n,,,,,,,\n")}`],
    ["spaces around cells", (text) => text.replaceAll(",", " , ")],
    ["trailing commas", (text) => text.replaceAll("\n", ",,\n")],
    ["quotes and CRLF", (text) => text.replace(/[^,\n]+/g, '"$&"').replaceAll("\n", "\r\n")],
    ["unnamed row numbers", (text) => text.replace(/^(?=.)/gm, (_, at) => (at === 0 ? "," : `${at},`))],
    ["other capitals", (text) => text.replace("participant", "Subject").replace("advice", "ADVICE")],
    ["synonyms", (text) => text.replace(/.*/, "subjID,group,Block No,trial_num,Deck,payoff,Recommendation,is forced")],
    ["semicolons and decimal commas", (text) => text.replaceAll(",", ";").replace("1.5", "1,5")],
    ["a title", (text) => `Pilot, spring\n\n${text}`],
    ["other words for a miss", (text) => text.replace("NA,,", "None,NaN,").replace("NA", "null")],
    ["arms as floats", (text) => text.replace("10,3,", "10,3.0,")],
    ["a typeset minus", (text) => text.replace("-", "−")],
  ])("reads the same with %s", async (_, save) => {
    expect(trialsOf(await read(save(log)))).toEqual(trialsOf(await read(log)));
  });

  test("without a trial column keeps file order within each participant", async () => {
    const dataset = await read("participant,block,choice,reward\na,2,1,1\nb,1,2,2\na,2,2,3\na,1,1,4\n");
    expect([...dataset.reward]).toEqual([1, 3, 4, 2]);
    expect([...dataset.startsBlock]).toEqual([1, 0, 1, 1]);
  });

  test("has one block for 1 and 1.0, and may name blocks", async () => {
    const dataset = await read(`${FULL}a,end,1,1,4,\na,1.0,2,2.0,2,\na,1,1,1,1,\na,10,1,1,3,\n`);
    expect([...dataset.reward]).toEqual([1, 2, 3, 4]);
    expect([...dataset.startsBlock]).toEqual([1, 0, 1, 1]);
  });

  test("has one set of arms, whatever one person chose", async () => {
    const dataset = await read(`${FULL}a,1,1,2,1,4\nb,1,1,0,1,\n`);
    expect(dataset.arms).toEqual(["0", "1", "2", "3", "4"]);
    expect([...dataset.choice, ...dataset.advice]).toEqual([2, 0, 4, -1]);
    expect((await read(`${SHORT}a,2,1\na,3,1\n`)).arms).toEqual(["1", "2", "3"]);
  });

  test("keeps awkward IDs and column names as text", async () => {
    const ids = ["__proto__", "NA", "1e3", "1000", "王, 芳", "=1+1"];
    const rows = ids.map((id) => `{"participant": "${id}", "choice": 1, "reward": 2, "__proto__": "x"}`);
    const dataset = await read(`[${rows.join()}]`, "log.JSON");
    expect(dataset.participants).toEqual(ids);
    expect(dataset.columns[3]).toMatchObject({ name: "__proto__", levels: ["x"] });
  });

  test("may span files with different columns and formats", async () => {
    const dataset = await readDataset([
      file("reward,choice,subject\n10,1,a\n"),
      {
        ...file('[{"participant":"b","choice":2,"reward":20},{"participant":"a","advice":2}]', "body"),
        format: "json",
      },
    ]);
    expect([...dataset.reward]).toEqual([10, NaN, 20]);
    expect([...dataset.advice]).toEqual([-1, 1, -1]);
  });
});

test.each([
  ["unchosen_arms", `${SHORT}a,1,5\na,2,5\na,4,0\n`, "1 to 4"],
  ["arms_as_codes", `${SHORT}a,70,5\na,74,5\n`, "codes for 2 arms"],
  ["guessed_column", "participant,response,reward\na,1,5\n", '"response" was read as "choice"'],
  ["many_missed", `${SHORT}${"a,1,5\na,,\n".repeat(10)}`, "10 of 20 rows"],
  ["rounded_ids", `${SHORT}1.2E+17,1,5\n`, "rounded by a spreadsheet"],
  ["reward_on_missed_trial", `${SHORT}a,1,5\na,,0\na,,7\n`, "trials: 1; the first is log.csv, line 4"],
  ["trial_gaps", `${FULL}a,1,1,1,5,\na,1,3,1,5,\n`, "before log.csv, line 3"],
  ["similar_ids", `${SHORT}Zoë N,1,5\nzoe\u0308\u00a0n,1,5\n`, "two participants"],
  ["unused_column", "participant,choice,reward,game\na,1,5,1\n", '"game"'],
])("warns of %s", async (code, text, words) => {
  expect((await read(text)).warnings).toMatchObject([{ code, message: expect.stringContaining(words) }]);
});

test("warns when nothing but the order of files joins a participant's trials", async () => {
  const text = `${SHORT}a,1,5\n`;
  const { warnings } = await readDataset([file(text), file(text, "log (copy).csv")]);
  expect(warnings).toMatchObject([{ code: "participant_in_many_files", participant: "a" }]);
});

describe("a refusal names its place and cause", () => {
  test.each([
    ["no_rows", "", "log.csv has no trials"],
    ["no_rows", SHORT, "log.csv has no trials"],
    ["no_choices", `${SHORT}a,,\n`, "Every trial is missed"],
    ["missing_column", "participant,choice,coins\na,1,2\n", 'no column "reward". Its columns are "participant"'],
    ["ambiguous_column", "participant,Subject,choice,reward\na,b,1,5\n", '"participant", "Subject" could each be'],
    ["repeated_column", "participant,choice,reward,choice\na,1,2,3\n", "Rename or remove"],
    ["ambiguous_column", "participant,choice,reward,Choice\na,1,2,3\n", '"choice", "Choice"'],
    ["malformed_file", `${SHORT}a,1,2\na,1\n`, "line 3: the row has 2 cells"],
    ["malformed_file", `${SHORT}a,1,2,5\n`, "line 2: the row has 4 cells"],
    ["malformed_file", `${SHORT}a,1,2\n"a,1,2\nb,1,2\n`, "line 3: a quoted cell"],
    ["ambiguous_arm", `${SHORT}"a\nb",1,2\n\na,left,2\n`, 'log.csv, line 5, column "choice": "left" is not written'],
    ["ambiguous_arm", `${SHORT}a,-999,2\n`, '{"missed":[-999]}'],
    ["ambiguous_arm", `${SHORT}a,1,5\na,2,5\na,99,0\n`, '"99" lies far from the arms'],
    ["ambiguous_arm", `${SHORT}a,left,5\na,timeout,0\n`, "does not look like an arm"],
    ["ambiguous_arm", `${SHORT}a,"['f', 'j']",5\n`, "holds several responses"],
    ["ambiguous_arm", `${SHORT}a,1.5,2\n`, 'column "choice"'],
    ["ambiguous_zero", `${FULL}a,1,1,1,5,0\na,1,2,2,5,1\n`, "is advised but never chosen"],
    ["ambiguous_number", `${SHORT}a,1,"1,500"\n`, "could be 1.500 or 1500"],
    ["ambiguous_number", "participant;choice;reward\na;1;1.500\n", "could be 1.500 or 1500"],
    ["invalid_cell", `${SHORT}a,1,0x10\n`, 'column "reward"'],
    ["invalid_cell", `${SHORT}a,1,1e999\n`, 'column "reward"'],
    ["invalid_cell", "Subject,choice,reward\na,1,2\n ,1,2\n", 'line 3, column "Subject": the cell is empty'],
    ["invalid_cell", `${FULL}a,,1,1,2,\n`, 'column "block"'],
    ["invalid_cell", `${FULL}a,1,x,1,2,\n`, 'column "trial"'],
    ["invalid_cell", "participant,choice,reward,forced\na,1,2,2\n", 'column "forced"'],
    ["missing_reward", `${SHORT}a,1,2\na,2,NA\n`, 'line 3, column "reward": the choice "2" has no reward'],
    ["ambiguous_zero", `${SHORT}a,1,2\na,0,0\na,2,5\n`, 'line 3, column "choice"'],
    ["resumed_block", "participant,block,choice,reward\na,1,1,1\na,2,1,1\na,1,1,1\n", "line 4"],
    [
      "repeated_trial",
      `${FULL}a,1,1,1,2,\nb,1,1,1,2,\na,1,1.0,2,2,\n`,
      'log.csv, line 2 and log.csv, line 4 are both participant "a", block "1", trial "1"',
    ],
  ])("%s in CSV: %j", async (code, text, words) => {
    expect(await refusal(read(text))).toMatchObject({ code, message: expect.stringContaining(words) });
  });

  test.each([
    ["[{", "not valid JSON"],
    ['{"rows": []}', "has no trials"],
    ["[{}, 3]", "row 2: this is not an object"],
    ['[{"participant": "a", "choice": [1, 2], "reward": 1}]', 'row 1, column "choice"'],
    ['[{"participant": 12345678901234567891, "choice": 1, "reward": 1}]', "Put the IDs in quotes"],
  ])("in JSON: %s", async (text, words) => {
    expect((await refusal(read(text, "log.json"))).message).toContain(words);
  });

  test("in a value nested without end", async () => {
    const nested = (depth) => read(`[{"note": ${"[".repeat(depth)}${"]".repeat(depth)}}]`, "log.json");
    expect((await refusal(nested(99_000))).message).toContain("nested too deeply");
    expect((await refusal(nested(100_000))).message).toContain("100,000 levels of nesting");
  });

  test("in the second of two files", async () => {
    const first = file(`${FULL}a,1,1,1,2,\n`, "one.csv");
    const repeated = await refusal(readDataset([first, file(`${FULL}b,1,1,1,2,\na,1,1,1,2,\n`, "two.csv")]));
    expect(repeated.message).toContain("one.csv, line 2 and two.csv, line 3");
    const unlike = await refusal(readDataset([first, file(`${SHORT}b,1,2\n`, "two.csv")]));
    expect(unlike.message).toContain('two.csv has no column "block", but one.csv does');
  });

  test("in bytes that are not UTF-8", async () => {
    const bytes = Buffer.from(`${SHORT}Zoë,1,2\n`, "latin1");
    expect((await refusal(readDataset([{ name: "log.csv", bytes }]))).code).toBe("not_utf8");
  });

  test("past a limit", async () => {
    const ids = Array.from({ length: limits.participants + 1 }, (_, id) => `${id},1,1\n`);
    expect((await refusal(read(SHORT + ids.join("")))).message).toContain("100,000 participants");
    expect((await refusal(read("a,".repeat(limits.columns + 1)))).message).toContain("2,000 columns");
    const huge = { name: "log.csv", bytes: new Uint8Array(limits.bytes + 1) };
    expect((await refusal(readDataset([huge]))).message).toContain("500,000,000 bytes");
  });
});

describe("properties", () => {
  const id = fc.string({ unit: "grapheme", minLength: 1, maxLength: 6 }).filter((text) => text === text.trim());
  const trial = fc.record({
    choice: fc.option(fc.integer({ min: 1, max: 4 })),
    reward: fc.double({ min: 1, max: 1e6, noNaN: true }),
  });
  const logs = fc
    .uniqueArray(fc.tuple(id, fc.array(trial, { minLength: 1, maxLength: 30, size: "max" })), {
      minLength: 1,
      selector: ([name]) => name,
    })
    .map((people) =>
      people.flatMap(([participant, trials]) =>
        trials.map((each, index) => ({ participant, block: Math.floor(index / 12), trial: index % 12, ...each })),
      ),
    )
    .filter((rows) => rows.some((row) => row.choice !== null))
    .chain((rows) => fc.tuple(fc.constant(rows), fc.shuffledSubarray(rows, { minLength: rows.length })));

  test("a valid log survives being shuffled, written and read", async () => {
    const property = fc.asyncProperty(logs, async ([rows, shuffled]) => {
      const dataset = await read(Papa.unparse(shuffled));
      const expected = dataset.participants.flatMap((name) => rows.filter((row) => row.participant === name));
      expect([...dataset.inputRow].map((row) => shuffled[row])).toEqual(expected);
      expect(expected).toHaveLength(rows.length);
      expect([...dataset.choice]).toEqual(expected.map((row) => (row.choice ?? 0) - 1));
      expect([...dataset.reward]).toEqual(expected.map((row) => (row.choice ? row.reward : NaN)));
      expect([...dataset.startsBlock]).toEqual(expected.map((row) => Number(row.trial === 0)));
      expect(trialsOf(datasetFromRows(shuffled))).toEqual(trialsOf(dataset));
    });
    await fc.assert(property, { seed: 1, numRuns: 60 });
  });

  test("a damaged log gives a whole dataset or an InputError", async () => {
    const text = `${FULL}a,1,1,1,5,\na,1,2,2,6,1\nb,1,1,2,7,2\n`;
    const scrap = fc.constantFrom("", ",", '"', "\n", "\r", "0", "-", "NA", "e9", " ", "\0");
    const edits = fc.array(fc.tuple(fc.integer({ min: FULL.length - 8, max: text.length }), fc.nat(2), scrap), {
      maxLength: 4,
    });
    const property = fc.asyncProperty(edits, async (changes) => {
      const damaged = changes.reduce((each, [at, cut, put]) => each.slice(0, at) + put + each.slice(at + cut), text);
      const result = await read(damaged).catch((error) => error);
      if (result instanceof InputError) return;
      expect(result).not.toBeInstanceOf(Error);
      datasetDescriptionSchema.parse(describeDataset(result));
      expect(result.participantStart.at(-1)).toBe(result.choice.length);
    });
    await fc.assert(property, { seed: 2, numRuns: 1000 });
  });
});
