// Our side of Windows's rules, on any system. Nothing here shows how Windows itself answers.
import { setTimeout as delay } from "node:timers/promises";
import { afterEach, beforeEach, expect, test } from "vitest";
import { whenFree } from "../../src/store/files.ts";

const { platform } = process;
beforeEach(() => void Object.defineProperty(process, "platform", { value: "win32" }));
afterEach(() => void Object.defineProperty(process, "platform", { value: platform }));

test("a file that another program holds is tried again, and another fault is not", async () => {
  const codes = ["EPERM", "EBUSY", "EACCES", "ENOSPC", "EPERM"];
  await expect(whenFree("record.json", () => Promise.reject({ code: codes.shift() }))).rejects.toEqual({
    code: "ENOSPC",
  });
  expect(codes).toEqual(["EPERM"]);
});

test("the users of one file take turns, and those of another do not wait", async () => {
  const events: string[] = [];
  const use = (path, name) =>
    whenFree(path, async () => {
      events.push(`${name} opens`);
      await delay(1);
      events.push(`${name} closes`);
    });
  await Promise.all([use("a", "read"), use("a", "rename"), use("b", "other")]);
  expect(events.slice(0, 2)).toEqual(["read opens", "other opens"]);
  expect(events.indexOf("rename opens")).toBeGreaterThan(events.indexOf("read closes"));
});
