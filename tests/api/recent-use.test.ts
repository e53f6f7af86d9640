import { expect, onTestFinished, test, vi } from "vitest";
import { RecentUse } from "../../src/api/recent-use.ts";

test("steady work makes an owner heavy, a quarter of a thread never does, and 20 s of rest undo any amount", () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const use = new RecentUse();
  for (let second = 1; second <= 100; second++) {
    vi.advanceTimersByTime(1000);
    use.add("steady", 1000);
    use.add("light", 250);
    expect([use.isHeavy("steady"), use.isHeavy("light")]).toEqual([second > 6, false]);
  }
  vi.advanceTimersByTime(20_000);
  expect(use.isHeavy("steady")).toBe(false);
});
