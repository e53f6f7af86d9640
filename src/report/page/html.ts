// Markup in which any plain string is escaped, so that users' text stays text.

export class Html {
  readonly markup: string;

  /** Only for markup that holds no unescaped text of a user. */
  constructor(markup: string) {
    this.markup = markup;
  }
}

export type Content = Html | string | number | false | null | undefined | readonly Content[];

function markupOf(content: Content): string {
  if (content instanceof Html) return content.markup;
  if (typeof content === "string" || typeof content === "number") {
    return String(content).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
  }
  return content ? content.map(markupOf).join("") : "";
}

/** Not named `html`, whose templates the formatter would rewrite. */
export function markup(parts: TemplateStringsArray, ...contents: Content[]): Html {
  return new Html(parts.map((part, at) => part + markupOf(contents[at])).join(""));
}
