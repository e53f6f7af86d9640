// A learner runs on many blocks at once: each is a row, and shorter ones are padded with missed trials.
import { participantCount, type ModelData } from "./engine.ts";

export interface Block {
  start: number;
  length: number;
  /** The participant or point whose parameters it takes. */
  owner: number;
  /** Where its first scored trial goes in a result. */
  scoredStart: number;
}

/** The blocks of each listed participant in turn, which is everyone by default. `owner` is the place in the list. */
export function blocksOf(
  data: Pick<ModelData, "participantStart" | "startsBlock" | "scored">,
  participants: ArrayLike<number> = Array.from({ length: participantCount(data) }, (_, each) => each),
): Block[] {
  const blocks: Block[] = [];
  for (let owner = 0, scoredStart = 0; owner < participants.length; owner++) {
    const end = data.participantStart[participants[owner] + 1];
    for (let trial = data.participantStart[participants[owner]]; trial < end; trial++) {
      if (data.startsBlock[trial]) blocks.push({ start: trial, length: 0, owner, scoredStart });
      blocks[blocks.length - 1].length++;
      scoredStart += data.scored[trial];
    }
  }
  return blocks;
}

/**
 * Groups blocks of similar length, longest first, so that padding at most doubles the work.
 * A batch has at most `mostTrials` padded trials, unless it is a single block.
 */
export function batchBlocks(blocks: Block[], mostTrials: number): Block[][] {
  const batches: Block[][] = [];
  for (const block of blocks.toSorted((a, b) => b.length - a.length)) {
    const batch = batches.at(-1);
    const longest = batch?.[0].length ?? 0;
    if (batch && block.length * 2 >= longest && (batch.length + 1) * longest <= mostTrials) batch.push(block);
    else batches.push([block]);
  }
  return batches;
}

/** Visits each scored trial of a batch, with its place in [step][row] and its place in a result. */
export function forEachScored(
  data: ModelData,
  batch: Block[],
  visit: (padded: number, scored: number, owner: number) => void,
): void {
  batch.forEach((block, row) => {
    for (let step = 0, scored = block.scoredStart; step < block.length; step++) {
      if (data.scored[block.start + step]) visit(step * batch.length + row, scored++, block.owner);
    }
  });
}
