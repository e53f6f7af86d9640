import { integrateLoo } from "./loo/quadrature.ts";
import { runChain } from "./sample.ts";
import { estimateVariables } from "./summarise.ts";
import { runLearner, tabulate } from "./tabulate.ts";

/** The CPU-bound steps of an analysis. */
export const analysisTasks = { runLearner, tabulate, runChain, estimateVariables, integrateLoo };

export type AnalysisTasks = typeof analysisTasks;
