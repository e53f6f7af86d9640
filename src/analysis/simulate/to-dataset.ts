import { NO_ARM, type Dataset } from "../../data/dataset.ts";
import { readDataset } from "../../data/read-dataset.ts";
import type { Simulation } from "./simulate.ts";

/** Reads a simulation as an upload would be read: a log in the canonical columns, with arms numbered from 1. */
export function toDataset({ layout, arms, choice, reward, advice }: Simulation): Promise<Dataset> {
  const hasAdvice = advice[0] !== NO_ARM;
  const parts = [Buffer.from(`participant,block,trial,choice,reward${hasAdvice ? ",advice" : ""}\n`)];
  let row = 0;
  for (const { participant, blocks } of layout) {
    const id = `"${participant.replaceAll('"', '""')}"`;
    let text = "";
    blocks.forEach((length, block) => {
      for (let trial = 1; trial <= length; trial++, row++) {
        text += `${id},${block + 1},${trial},${choice[row] + 1},${reward[row]}${hasAdvice ? `,${advice[row] + 1}` : ""}\n`;
      }
    });
    parts.push(Buffer.from(text));
  }
  const options = { arms: Array.from({ length: arms }, (_, arm) => arm + 1), decimal: "." as const };
  return readDataset([{ name: "simulated.csv", bytes: Buffer.concat(parts) }], options);
}
