import { chromium } from "playwright-core";
import { requireChromium } from "../../scripts/setup/test-programs.js";

export function launchBrowser() {
  const args = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"];
  return chromium.launch({ executablePath: requireChromium(), args });
}

/** A page in a fresh profile. `mishaps` gathers script errors, dialogs and requests to any other origin. */
export async function openPage(browser, url) {
  const context = await browser.newContext();
  context.setDefaultTimeout(30_000);
  const mishaps: string[] = [];
  context.on("weberror", (error) => mishaps.push(String(error.error())));
  context.on("dialog", (dialog) => {
    mishaps.push(`dialog: ${dialog.message()}`);
    void dialog.dismiss();
  });
  context.on("console", (message) => /Content Security Policy/.test(message.text()) && mishaps.push(message.text()));
  context.on("request", (request) => {
    if (new URL(request.url()).origin !== new URL(url).origin) mishaps.push(request.url());
  });
  const page = await context.newPage();
  await page.goto(url);
  return { page, mishaps };
}

export async function dropFile(page, name, text) {
  const dataTransfer = await page.evaluateHandle(
    ([fileName, content]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([content], fileName));
      return transfer;
    },
    [name, text],
  );
  await page.dispatchEvent("#drop", "drop", { dataTransfer });
}

/** Follows a link that opens a tab. */
export async function openTab(page, name) {
  const opening = page.context().waitForEvent("page");
  await page.getByRole("link", { name }).first().click();
  const tab = await opening;
  await tab.locator("h1").waitFor();
  return tab;
}
