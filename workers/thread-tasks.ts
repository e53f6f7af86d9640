// Everything a pool can run.
import { loadBackend, type Backend } from "../src/engines/tensorflow/backend.ts";
import { fittingTasks } from "../src/fitting/tasks.ts";
import { assembleStudy } from "../src/papers/bao/assemble.ts";
import { followerTasks } from "../src/papers/bao/beta-exo.ts";
import { planStudy } from "../src/papers/bao/plan.ts";
import { previewUpload } from "../src/reading/preview.ts";
import { nativeObstacle } from "../src/vector/native/machine.ts";
import { calibrationTasks } from "../src/workflow/calibrate/calibrate.ts";
import { powerTasks } from "../src/workflow/power/power.ts";
import { checkTasks } from "../src/workflow/predictive-check.ts";
import { fitsRecoveryTasks } from "../src/workflow/recovery/of-fits.ts";
import { recoveryTasks } from "../src/workflow/recovery/sized.ts";
import { trialValues } from "../src/workflow/trial-values.ts";
import { reportTasks } from "./report-tasks.ts";
import { storedTasks } from "./stored-tasks.ts";
import { workflowTasks } from "./workflow-tasks.ts";

/** Does nothing, but has the thread load its modules before a request needs them. */
function wake(_: undefined): void {}

export const threadTasks = {
  ...fittingTasks,
  ...followerTasks,
  ...calibrationTasks,
  ...recoveryTasks,
  ...fitsRecoveryTasks,
  ...powerTasks,
  ...workflowTasks,
  ...checkTasks,
  ...storedTasks,
  ...reportTasks,
  previewUpload,
  trialValues,
  planStudy,
  assembleStudy,
  wake,
  nativeObstacle: (_: undefined): string | undefined => nativeObstacle(),
  warmUp: (_: undefined): Promise<Backend> => loadBackend(),
};

export type ThreadTasks = typeof threadTasks;
