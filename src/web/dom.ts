// Builds the page from nodes and text, never from markup, so that users' text stays text.

type Child = Node | string | false | undefined;

export function byId<Kind extends HTMLElement = HTMLInputElement>(id: string): Kind {
  return document.getElementById(id) as Kind;
}

export function fill(parent: Element, ...children: Child[]): void {
  parent.replaceChildren(...children.filter((child) => child !== false && child !== undefined));
}

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  fill(made, ...children);
  return Object.assign(made, properties);
}

/** Keeps the selection, if it is still offered. */
export function offer(
  select: HTMLSelectElement,
  options: (readonly [value: string, label: string])[],
): HTMLSelectElement {
  const { value } = select;
  fill(select, ...options.map(([own, label]) => new Option(label, own, false, own === value)));
  return select;
}

export function table(headers: string[], rows: string[][]): HTMLElement {
  const head = element("tr", {}, ...headers.map((header) => element("th", { scope: "col" }, header)));
  const body = rows.map((row) => element("tr", {}, ...row.map((cell) => element("td", {}, cell))));
  return element("div", { className: "scroll", tabIndex: 0 }, element("table", {}, head, ...body));
}

export function warnings(notices: { message: string }[]): HTMLElement[] {
  return notices.map(({ message }) => element("p", { className: "bad" }, message));
}

/** Runs an action, and shows in the element of this ID why it failed, if it does. */
export function attempt(errorId: string, action: () => Promise<void>): void {
  const shown = byId(errorId);
  shown.hidden = true;
  action().catch((error: Error) => Object.assign(shown, { textContent: error.message, hidden: false }));
}

export function onSubmit(formId: string, errorId: string, action: () => Promise<void>): void {
  byId(formId).addEventListener("submit", (event) => {
    event.preventDefault();
    attempt(errorId, action);
  });
}

export function listIn(id: string): string[] {
  return byId(id)
    .value.split(",")
    .map((item) => item.trim())
    .filter(Boolean);
}

export function objectIn(id: string): Record<string, object | undefined> {
  try {
    const value: unknown = JSON.parse(byId(id).value.trim() || "{}");
    if (typeof value !== "object" || value === null || Array.isArray(value)) throw new Error("it needs braces");
    return value as Record<string, object>;
  } catch (error) {
    throw new Error(`The JSON field does not hold an object (${(error as Error).message}). Mend it or empty it.`, {
      cause: error,
    });
  }
}
