// Everything a pool can run.
import { nextAdvice } from "../src/analysis/advice.ts";
import { calibrationTasks } from "../src/analysis/calibrate/calibrate.ts";
import { checkTasks } from "../src/analysis/checks/predictive.ts";
import { recoveryTasks } from "../src/analysis/recovery.ts";
import { assembleStudy } from "../src/analysis/study/assemble.ts";
import { planStudy } from "../src/analysis/study/plan.ts";
import { analysisTasks } from "../src/analysis/tasks.ts";
import { trialValues } from "../src/analysis/trial-values.ts";
import { previewUpload } from "../src/data/preview.ts";
import { loadBackend, type Backend } from "../src/engines/backend.ts";
import { reportTasks } from "./report-tasks.ts";
import { storedTasks } from "./stored-tasks.ts";

/** Does nothing, but has the thread load its modules before a request needs them. */
function wake(_: undefined): void {}

function warmUp(_: undefined): Promise<Backend> {
  return loadBackend();
}

export const threadTasks = {
  ...analysisTasks,
  ...calibrationTasks,
  ...recoveryTasks,
  ...checkTasks,
  ...storedTasks,
  ...reportTasks,
  previewUpload,
  trialValues,
  nextAdvice,
  planStudy,
  assembleStudy,
  wake,
  warmUp,
};

export type ThreadTasks = typeof threadTasks;
