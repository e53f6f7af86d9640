import type { Notice } from "../notices.ts";

/** In `choice`: a missed trial. In `advice`: none was shown. */
export const NO_ARM = -1;

/** A column of text, one code per trial. An empty cell is the level "". */
export interface Column {
  name: string;
  levels: string[];
  codes: Uint32Array;
}

/** A validated choice log. Arrays hold one entry per trial, ordered by participant, block and trial. */
export interface Dataset {
  kind: "bandit";
  /** IDs as given, in order of first appearance. */
  participants: string[];
  /** Participant i owns trials participantStart[i] up to participantStart[i + 1]. */
  participantStart: Uint32Array;
  /** The label of each arm, as the log writes it. */
  arms: string[];
  /** 1 on the first trial of a block, where learning resets. */
  startsBlock: Uint8Array;
  /** An index into `arms`, or NO_ARM. */
  choice: Int16Array;
  /** In points. NaN where nothing was shown, and on every missed trial. */
  reward: Float64Array;
  /** An index into `arms`, or NO_ARM. */
  advice: Int16Array;
  forced: Uint8Array;
  /** The trial's place among the rows kept from the input, from 0. */
  inputRow: Uint32Array;
  /** Every column of the log, for `where`. Canonical ones go by their canonical names. */
  columns: Column[];
  warnings: Notice[];
}
