import stringWidth from "string-width";

const CONTROLS = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

/** Spells out control and text-direction characters, which a terminal would obey. The escapes are JSON's. */
export function printable(text: string): string {
  return text.replace(CONTROLS, (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** JSON.stringify escapes only the controls below U+0020. The text still parses to the same value. */
export function printableJson(value: unknown): string {
  return JSON.stringify(value, null, 2).split("\n").map(printable).join("\n");
}

/** Lays rows out in columns: the first `textColumns` to the left, the others to the right. */
export function alignColumns(rows: readonly (readonly string[])[], textColumns: number): string[] {
  const cells = rows.map((row) => row.map(printable).map((text) => ({ text, width: stringWidth(text) })));
  const widths = rows[0].map((_, index) => cells.reduce((most, row) => Math.max(most, row[index].width), 0));
  return cells.map((row) => {
    const padded = row.map(({ text, width }, index) => {
      const padding = " ".repeat(widths[index] - width);
      return index < textColumns ? text + padding : padding + text;
    });
    return `  ${padded.join("  ")}`.trimEnd();
  });
}

/** Breaks a paragraph at spaces. */
export function wrap(text: string, width: number, first = "", rest = first): string[] {
  const [opening, ...words] = printable(text).split(" ");
  const lines = [first + opening];
  for (const word of words) {
    if (stringWidth(`${lines.at(-1)} ${word}`) > width) lines.push(rest + word);
    else lines[lines.length - 1] += ` ${word}`;
  }
  return lines;
}

export function textWidth(): number {
  return Math.min(process.stdout.columns || 100, 100);
}

export function count(number: number, noun: string): string {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

export function joinSections(sections: readonly (readonly string[])[]): string {
  return `${sections.flatMap((lines) => (lines.length > 0 ? lines.join("\n") : [])).join("\n\n")}\n`;
}
