// How a log was read, as text for a terminal.
import type { DatasetDescription } from "../data/describe.ts";
import type { Notice } from "../notices.ts";
import { inFlagTerms } from "./flag-terms.ts";
import { count, joinSections, wrap } from "./terminal.ts";

export function warningSection(notices: readonly Notice[], width: number): string[] {
  const messages = [...new Set(notices.map((notice) => inFlagTerms(notice.message)))];
  return messages.length > 0 ? ["Warnings", ...messages.flatMap((text) => wrap(text, width, "  - ", "    "))] : [];
}

export function dataLine({ participants, trials, missed, forced, arms, rewardRange }: DatasetDescription): string {
  return (
    `Data: ${count(participants, "participant")}, ${count(trials, "trial")} (${missed} missed, ${forced} forced), ` +
    `${count(arms.length, "arm")}, rewards from ${rewardRange.min} to ${rewardRange.max}`
  );
}

export function renderDataset(dataset: DatasetDescription, width: number): string {
  return joinSections([wrap(dataLine(dataset), width, "", "  "), warningSection(dataset.warnings, width)]);
}
