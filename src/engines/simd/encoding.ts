// How a model's parameters and task settings become the kernel's.
import { linkOf, type ParameterName } from "../../../models/parameters.ts";
import { standardise } from "../../../models/task.ts";
import type { ModelData } from "../engine.ts";
import * as layout from "./layout.ts";

const { LEARNER } = layout;
/** Stands for log 0. */
const LOWEST_LOG = -1e30;

/** The kernel's number for each learner that it has. Any other runs on the tensorflow engine. */
export const kernelLearners: Record<string, number> = { kalman: layout.KALMAN, delta: layout.DELTA };

const fieldsOf: Record<string, number[]> = {
  beta: [layout.BETA],
  phi: [layout.PHI],
  rho: [layout.RHO],
  stickiness: [layout.STICKINESS],
  lapse: [layout.LAPSE],
  driftSd: [LEARNER],
  decay: [LEARNER + 1],
  alpha: [LEARNER, LEARNER + 1],
  alphaPositive: [LEARNER],
  alphaNegative: [LEARNER + 1],
  forgetting: [LEARNER + 2],
};

export function kernelSupports({
  learner,
  free,
  fixed,
  scores,
}: Pick<ModelData, "learner" | "free" | "scores"> & { fixed: object }): boolean {
  return (
    scores !== "advice" &&
    learner in kernelLearners &&
    [...free, ...Object.keys(fixed)].every((name) => name in fieldsOf)
  );
}

export interface Encoder {
  fields: number[];
  /** Writes a natural value into the point that starts at `at`. */
  write(points: Float64Array, at: number, natural: number): void;
  /** The same from the link scale. */
  writeLinked(points: Float64Array, at: number, linked: number): void;
  /** After the kernel has run: the point's gradient on the link scale. */
  gradient(points: Float64Array, at: number): number;
}

export function encoderOf(name: ParameterName, { task }: ModelData): Encoder {
  const fields = fieldsOf[name];
  const [first, second = first] = fields;
  const { toNatural, slope } = linkOf(name);
  const raw = (points: Float64Array, at: number): number =>
    points[at + layout.GRADIENT + first] + (second === first ? 0 : points[at + layout.GRADIENT + second]);
  const plain: Encoder = {
    fields,
    write: (points, at, natural) => void (points[at + first] = points[at + second] = natural),
    writeLinked: (points, at, linked) => encoder.write(points, at, toNatural(linked)),
    gradient: (points, at) => raw(points, at) * slope(points[at + first]),
  };
  const writeLapse = (points: Float64Array, at: number, lapse: number, rest: number): void => {
    points[at + first] = lapse;
    points[at + layout.LOG_ATTENDING] = Math.max(LOWEST_LOG, Math.log(rest));
    points[at + layout.LOG_LAPSING] = Math.max(LOWEST_LOG, Math.log(lapse / task.arms));
  };
  const special: Record<string, Partial<Encoder>> = {
    beta: { gradient: raw },
    lapse: {
      write: (points, at, natural) => writeLapse(points, at, natural, 1 - natural),
      writeLinked: (points, at, linked) => writeLapse(points, at, toNatural(linked), toNatural(-linked)),
      gradient: raw,
    },
    driftSd: {
      write: (points, at, natural) => void (points[at + first] = (natural / task.priorSd) ** 2),
      gradient: (points, at) => raw(points, at) * 2 * points[at + first],
    },
  };
  const encoder = { ...plain, ...special[name] };
  return encoder;
}

/** The arguments of the kernel's `setModel`. */
export function modelSettings({ learner, free, fixed, task }: ModelData): [number, boolean, boolean, number, number] {
  const has = (name: ParameterName): boolean => free.includes(name) || name in fixed;
  const drifts = has("driftSd") || has("decay") || task.driftSd !== 0 || task.decay !== 1;
  return [
    kernelLearners[learner],
    learner === "kalman" ? drifts : has("forgetting"),
    has("lapse"),
    (task.noiseSd / task.priorSd) ** 2,
    standardise(task.decayCentre, task),
  ];
}

/** Each participant's point with all but the free parameters filled in. */
export function fixedPoints(data: ModelData, participants: number): Float64Array {
  const points = new Float64Array(participants * layout.POINT_FIELDS);
  const settings = data.learner === "kalman" ? { driftSd: data.task.driftSd, decay: data.task.decay } : {};
  for (const [name, given] of Object.entries<number | Float64Array | undefined>({ ...settings, ...data.fixed })) {
    const encoder = encoderOf(name as ParameterName, data);
    for (let each = 0; given !== undefined && each < participants; each++) {
      encoder.write(points, each * layout.POINT_FIELDS, typeof given === "number" ? given : given[each]);
    }
  }
  return points;
}
