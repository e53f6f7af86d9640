import { standardise, type Task } from "../../models/task.ts";
import { NO_ARM, type Dataset } from "../data/dataset.ts";
import { selectRows, type Where } from "../data/where.ts";
import type { ModelData } from "../engines/engine.ts";
import { sharedArray } from "../math/shared-array.ts";

export interface Selection {
  /** 1 for each of the dataset's trials that is selected, made and not forced. */
  scored: Uint8Array;
  /** 1 for each trial that the learner must see: each block up to its last scored trial. */
  seen: Uint8Array;
  /** The dataset's index of each participant with a scored trial. */
  participants: number[];
  /** The IDs of those whose selected trials are all missed or forced. */
  unscored: string[];
}

export function selectTrials(dataset: Dataset, where: Where): Selection {
  const scored = selectRows(dataset.columns, dataset.choice.length, where);
  const selection: Selection = { scored, seen: new Uint8Array(scored.length), participants: [], unscored: [] };
  dataset.participants.forEach((id, participant) => {
    const [start, end] = dataset.participantStart.subarray(participant, participant + 2);
    const own = scored.subarray(start, end);
    if (!own.includes(1)) return;
    for (let trial = start; trial < end; trial++) {
      if (dataset.choice[trial] === NO_ARM || dataset.forced[trial]) scored[trial] = 0;
    }
    if (own.includes(1)) selection.participants.push(participant);
    else selection.unscored.push(id);
  });
  for (let trial = scored.length - 1, scoredLater = 0; trial >= 0; trial--) {
    selection.seen[trial] = scoredLater |= scored[trial];
    if (dataset.startsBlock[trial]) scoredLater = 0;
  }
  return selection;
}

/** The indexes at which a mask is 1. */
export function indexesOf(mask: Uint8Array): Uint32Array {
  const indexes = new Uint32Array(mask.length);
  let count = 0;
  for (let index = 0; index < mask.length; index++) if (mask[index]) indexes[count++] = index;
  return indexes.slice(0, count);
}

type TrialArrays = Omit<ModelData, "learner" | "free" | "task" | "fixed">;

/** Copies out the trials that the learner must see. */
export function extractTrials(dataset: Dataset, selection: Selection, task: Task): TrialArrays {
  const count = selection.seen.reduce((sum, each) => sum + each, 0);
  const trials: TrialArrays = {
    participantStart: sharedArray(Uint32Array, selection.participants.length + 1),
    scoredStart: sharedArray(Uint32Array, selection.participants.length + 1),
    startsBlock: sharedArray(Uint8Array, count),
    choice: sharedArray(Int16Array, count),
    reward: sharedArray(Float64Array, count),
    advice: sharedArray(Int16Array, count),
    scored: sharedArray(Uint8Array, count),
  };
  let copied = 0;
  let scored = 0;
  selection.participants.forEach((participant, index) => {
    for (
      let trial = dataset.participantStart[participant];
      trial < dataset.participantStart[participant + 1];
      trial++
    ) {
      if (!selection.seen[trial]) continue;
      trials.startsBlock[copied] = dataset.startsBlock[trial];
      trials.choice[copied] = dataset.choice[trial];
      trials.reward[copied] = standardise(dataset.reward[trial], task);
      trials.advice[copied] = dataset.advice[trial];
      scored += trials.scored[copied++] = selection.scored[trial];
    }
    trials.participantStart[index + 1] = copied;
    trials.scoredStart[index + 1] = scored;
  });
  return trials;
}
