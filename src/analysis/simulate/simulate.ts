import * as tf from "@tensorflow/tfjs";
import { advise, type Adviser } from "../../../models/adviser.ts";
import { learners } from "../../../models/learners/index.ts";
import { standardise, type Task } from "../../../models/task.ts";
import { NO_ARM, type Dataset } from "../../data/dataset.ts";
import { loadBackend } from "../../engines/backend.ts";
import { fixedTensors } from "../../engines/parameter-tensors.ts";
import { Random } from "../../math/random.ts";
import { InputError } from "../../notices.ts";
import type { TaskControl } from "../task-runner.ts";
import { participantValues, type Agent, type ParticipantValues } from "./agent.ts";
import { Bandit } from "./bandit.ts";
import { blocksOf, type Block, type Layout } from "./layout.ts";
import { chooseByModel, chooseByThompson, learn, oneHot, startMind, type Mind } from "./players.ts";

export type History = Pick<Dataset, "choice" | "reward" | "advice">;

export interface Scenario {
  task: Task;
  layout: Layout;
  adviser?: Adviser;
  agent: Agent;
  /**
   * A real log, which the layout repeats any number of times. Advice is shown only where it has some. If it is followed,
   * the agent's own choices are recorded, but it sees the log's advice, and learns from the log's choices and rewards.
   */
  real?: { history: History; isFollowed: boolean };
  seed: number;
}

/** Trial arrays are as in a Dataset, in the layout's order. */
export interface Simulation {
  layout: Layout;
  arms: number;
  choice: Int16Array;
  reward: Float64Array;
  advice: Int16Array;
  /** A model agent's true values. */
  values: ParticipantValues;
}

/** Blocks x arms in one step: enough to hide tfjs's cost per operation, few enough to stay in cache. */
const BATCH_CELLS = 50_000;

/** Each block has its own streams, so that agents with one seed meet the same arms and the same noise. */
const STREAMS = { population: 0, bandit: 1, agent: 2 };

export async function simulate(scenario: Scenario, control?: TaskControl): Promise<Simulation> {
  const { task, layout, agent, seed } = scenario;
  if (agent === "follow" && !scenario.adviser) {
    throw new InputError("invalid_agent", "A follower needs advice to follow. Add an adviser, with its phi.");
  }
  if (typeof agent !== "string" && agent.values.rho !== undefined && !scenario.adviser && !scenario.real) {
    throw new InputError("invalid_agent", "rho needs advice to act on. Add an adviser, with its phi.");
  }
  const blocks = blocksOf(layout);
  const trials = blocks.reduce((sum, block) => sum + block.length, 0);
  const simulation: Simulation = {
    layout,
    arms: task.arms,
    choice: new Int16Array(trials),
    reward: new Float64Array(trials),
    advice: new Int16Array(trials),
    values:
      typeof agent === "string" ? {} : participantValues(agent, layout.length, new Random(seed, STREAMS.population, 0)),
  };

  await loadBackend();
  blocks.sort((a, b) => b.length - a.length);
  for (let from = 0, to = 0, played = 0; from < blocks.length; from = to) {
    // Blocks that have ended idle until the batch does, which at most doubles the work.
    while (blocks[to]?.length * 2 >= blocks[from].length && (to - from) * task.arms < BATCH_CELLS) to++;
    const batch = blocks.slice(from, to);
    tf.tidy(() => play(scenario, batch, simulation, (count) => control?.checkpoint((played += count) / trials)));
  }
  return simulation;
}

function startAgent(agent: Agent, blocks: Block[], simulation: Simulation): Mind | undefined {
  if (typeof agent === "string") return undefined;
  const values = fixedTensors(
    { fixed: simulation.values },
    (row) => blocks[row].participant,
    (valueAt) => tf.tensor2d(Float32Array.from(blocks.keys(), valueAt), [blocks.length, 1]),
  );
  return startMind([blocks.length, simulation.arms], learners[agent.learner], values);
}

/** Plays blocks, the longest first, and writes their trials into the simulation. */
function play(scenario: Scenario, blocks: Block[], simulation: Simulation, onStep: (trials: number) => void): void {
  const { task, adviser, agent, seed, real } = scenario;
  const bandits = blocks.map((block) => new Bandit(task, new Random(seed, STREAMS.bandit, block.start)));
  const randoms = blocks.map((block) => new Random(seed, STREAMS.agent, block.start));
  const model = startAgent(agent, blocks, simulation);
  const ideal = adviser || !model ? startMind([blocks.length, task.arms]) : undefined;
  const minds = [model, ideal].filter((mind) => mind !== undefined);
  const none: Int16Array = new Int16Array(blocks.length).fill(NO_ARM);
  const lastChoice = none.slice();

  for (let step = 0; step < blocks[0].length; step++) {
    const playing = blocks.findLastIndex((block) => step < block.length) + 1;
    const realTrial = (row: number): number => (blocks[row].start + step) % (real?.history.choice.length ?? 1);
    const beliefs = tf.tidy(() => {
      const advice = adviser && ideal ? advise(ideal.beliefs, adviser) : none.slice();
      for (let row = 0; real && row < playing; row++) {
        const shown = real.history.advice[realTrial(row)];
        if (real.isFollowed || shown === NO_ARM) advice[row] = shown;
      }
      let choice: Int16Array = advice.slice();
      if (model) choice = chooseByModel(model, { advice, lastChoice }, randoms);
      else if (agent === "thompson" && ideal) choice = chooseByThompson(ideal, randoms);

      const [rewards, paid] = [new Float32Array(blocks.length), none.slice()];
      for (let row = 0; row < playing; row++) {
        const trial = blocks[row].start + step;
        simulation.advice[trial] = advice[row];
        simulation.choice[trial] = choice[row];
        if (real?.isFollowed) choice[row] = real.history.choice[realTrial(row)];
        const reward = real?.isFollowed ? real.history.reward[realTrial(row)] : bandits[row].pull(choice[row]);
        simulation.reward[trial] = reward;
        if (choice[row] !== NO_ARM) lastChoice[row] = choice[row];
        if (Number.isNaN(reward)) continue;
        rewards[row] = standardise(reward, task);
        paid[row] = choice[row];
      }
      const [chosen, rewarded] = [choice, paid].map((arms) => oneHot(arms, task.arms));
      const outcome = { chosen, rewarded, reward: tf.tensor2d(rewards, [blocks.length, 1]) };
      return minds.map((mind) => learn(mind, outcome, task));
    });
    minds.forEach((mind, index) => {
      // A learner may hand a tensor on unchanged.
      const kept = Object.values(beliefs[index]);
      tf.dispose(Object.values(mind.beliefs).filter((tensor) => !kept.includes(tensor)));
      mind.beliefs = beliefs[index];
    });
    onStep(playing);
  }
}
