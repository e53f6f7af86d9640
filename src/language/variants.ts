// Several models in one text. Picking one keeps or empties whole lines, so all later passes see a plain text.
import { Mistake } from "./mistake.ts";
import { didYouMean } from "./nearest.ts";
import type { Span } from "./syntax.ts";

const LINE = /^.*$/gm;
/** Two names in a row begin no other statement, so these three words are not reserved. */
const DECLARES = /^\s*variant\s+(?!in\s)\w/;
const DECLARATION = /^\s*variant\s+(\w+)(?:\s+with\s+(\w+(?:\s*,\s*\w+)*))?(?:\s+"([^"]*)")?\s*(?:(?:#|\/\/).*)?$/;
const GUARD = /^(with|without)[ \t]+(\w+)[ \t]*:[ \t]*/;

export interface Variant extends Span {
  name: string;
  /** Its own name is one of them. */
  features: string[];
  title?: string;
}

export function variantsOf(source: string): Variant[] {
  const variants = new Map<string, Variant>();
  for (const { 0: line, index: from } of source.matchAll(LINE)) {
    if (!DECLARES.test(line)) continue;
    const span = { from, to: from + line.length };
    const [, name, features, title] = DECLARATION.exec(line) ?? [];
    if (!name)
      throw new Mistake(span, 'Write a variant on a line of its own, as `variant name with feature, other "Title"`.');
    if (variants.has(name))
      throw new Mistake(span, `The variant \`${name}\` is declared twice. Give one of them another name.`);
    variants.set(name, { ...span, name, features: [name, ...(features?.split(/\s*,\s*/) ?? [])], title });
  }
  return [...variants.values()];
}

/** One entry for each line of the text: what it is in this variant, or undefined if it belongs to others. */
export function linesOfVariant(source: string, variants: Variant[], picked: Variant): (string | undefined)[] {
  const known = new Set(variants.flatMap(({ features }) => features));
  const own = new Set(picked.features);
  return Array.from(source.replaceAll("\r\n", " \n").matchAll(LINE), ({ 0: line, index }) => {
    if (index === picked.from) return `# ${picked.title ?? picked.name}`;
    if (DECLARES.test(line)) return undefined;
    let [rest, isKept] = [line.trimStart(), true];
    const indent = line.slice(0, line.length - rest.length);
    for (let guard = GUARD.exec(rest); guard; guard = GUARD.exec(rest)) {
      const [whole, word, feature] = guard;
      const from = index + line.length - rest.length;
      if (!known.has(feature)) {
        const remedy =
          didYouMean(feature, known) ?? `Give it to one, as in \`variant ${picked.name} with ${feature}\`.`;
        throw new Mistake({ from, to: from + whole.length }, `No variant has the feature \`${feature}\`. ${remedy}`);
      }
      isKept &&= own.has(feature) === (word === "with");
      rest = rest.slice(whole.length);
    }
    return isKept ? (indent + rest).trimEnd() : undefined;
  });
}

/** Lines keep their numbers, so that a mistake is shown where the writer will find it. */
export function pickVariant(source: string, name: string | undefined): string {
  const variants = variantsOf(source);
  if (name === undefined && variants.length === 0) return source;
  const picked = variants.find((each) => each.name === name);
  if (picked)
    return linesOfVariant(source, variants, picked)
      .map((line) => line ?? "")
      .join("\n");
  if (variants.length === 0) throw new Mistake({ from: 0, to: 0 }, "This text has no variants. Leave `variant` out.");
  const names = variants.map((each) => each.name).join(", ");
  throw new Mistake(variants[0], `This text holds several models. Name one of them in \`variant\`: ${names}.`);
}
